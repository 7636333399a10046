import { chmodSync, existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, it, onTestFinished, vi } from 'vitest'
import { withoutAws } from '../../../src/modules/fallback/environment.ts'
import { ansibleModule } from '../../../src/modules/fallback/index.ts'
import { ansibleEnvironment } from '../../support/ansible.ts'
import { folder, muster, recap } from '../../support/cli.ts'
import { canStartHosts } from '../../support/hosts.ts'
import { playOf } from '../../support/local-play.ts'
import { unlessUnavailable } from '../../support/tools.ts'
import { useHosts } from '../../support/use-hosts.ts'
import { playOn } from '../host/packages/play-on.ts'

describe('with a stand-in for ansible', () => {
  async function run(script: string, tasks: unknown[]) {
    const cwd = folder({
      'play.yml': JSON.stringify([playOf('localhost', tasks)]),
      'bin/ansible': `#!/bin/sh\n${script}\n`,
    })
    chmodSync(join(cwd, 'bin/ansible'), 0o755)
    const env = { PATH: `${join(cwd, 'bin')}:${process.env.PATH}` }
    return { cwd, ...(await muster(['run', '--with-ansible', 'play.yml'], { cwd, env })) }
  }

  it('hands the arguments over in a private folder, and removes it afterwards', async () => {
    const script = `cd "$ANSIBLE_CALLBACK_PLUGINS"; { pwd; ls -ld .; echo "$*"; env; } >"$OLDPWD/seen"
cp task.json "$OLDPWD"; echo '{"changed": true, "answer": 42}' >result.json`
    const tasks = [
      { postgresql_idx: { password: 'plain-as-day' }, register: 'got' },
      { assert: { that: 'got.answer == 42' } },
    ]
    const { cwd, exit, output } = await run(script, tasks)
    expect(exit, output).toBe(0)
    const seen = readFileSync(join(cwd, 'seen'), 'utf8')
    const [handOver, listing] = seen.split('\n')
    expect(listing).toMatch(/^drwx------/)
    expect(existsSync(handOver)).toBe(false)
    expect(seen).not.toContain('plain-as-day')
    expect(readFileSync(join(cwd, 'task.json'), 'utf8')).toContain('{"__ansible_unsafe": "plain-as-day"}')
  })

  it("hands over a task that asks for more than muster's module has", async () => {
    const script = `printf '[ERROR]: handed over\\n' >&2; exit 4`
    const { output } = await run(script, [{ route53_info: { query: 'health_check' } }])
    expect(output).toContain('Ansible did not run the task: handed over')
  })

  it.each([true, '{{ 1 == 1 }}'])('hands over a task that gives a refused parameter as %s', async (use_nfsv4_acls) => {
    const { output } = await run(`printf '[ERROR]: handed over\\n' >&2; exit 4`, [
      { acl: { path: '.', use_nfsv4_acls } },
    ])
    expect(output).toContain('Ansible did not run the task: handed over')
  })

  it('keeps a task whose refused parameter asks for nothing', async () => {
    const idle = { docker_volume: { name: 'x', debug: '{{ 1 == 2 }}', docker_cli: 'false' }, ignore_errors: true }
    const { exit, output } = await run(`printf '[ERROR]: handed over\\n' >&2; exit 4`, [idle])
    expect([exit, output.includes('handed over')], output).toEqual([0, false])
  })

  it("gives Ansible's reason, without the arguments that it quotes", async () => {
    const script = `printf '[ERROR]: no such module\n1 {"password": "plain-as-day"}\n' >&2; exit 4`
    const { exit, output } = await run(script, [{ postgresql_idx: { password: "{{ 'plain-as-' ~ 'day' }}" } }])
    expect(exit).toBe(2)
    expect(output).toContain('Ansible did not run the task: no such module')
    expect(output).not.toContain('plain-as-day')
  })
})

describe('where Ansible must not run', () => {
  const run = (name: string, mode: string, confined: boolean, transport: string) =>
    ansibleModule(name, { library: [] }).run(new Map(), {
      planning: mode === 'plan',
      dialer: { confined },
      connection: { settings: { transport } },
    })

  it.each([
    ['postgresql_idx', 'plan', false, 'local', 'a plan cannot run'],
    ['postgresql_idx', 'up', true, 'ssh', 'cannot reach the sandbox'],
    ['amazon.aws.autoscaling_group', 'up', true, 'local', 'cannot reach the sandbox'],
    ['s3_bucket', 'run', true, 'local', 'cannot reach the sandbox'],
  ])('%s is refused under %s (sandbox: %s, on %s)', async (name, mode, confined, transport, message) => {
    await expect(run(name, mode, confined, transport)).rejects.toThrow(message)
  })

  it('leaves a module in the sandbox no way to AWS', () => {
    const env = withoutAws({ AWS_PROFILE: 'prod', AWS_ENDPOINT_URL_S3: 'https://example.com', HOME: '/home/me' })
    expect(env).toMatchObject({ AWS_ENDPOINT_URL: 'http://127.0.0.1:1', HOME: '/home/me' })
    expect(JSON.stringify(env)).not.toMatch(/prod|example/)
  })
})

const ECHO = `#!/usr/bin/python
import os
from ansible.module_utils.basic import AnsibleModule
module = AnsibleModule({"given": {"type": "raw"}}, supports_check_mode=True)
module.warn("a word of warning")
module.exit_json(given=module.params["given"], uid=os.getuid(), tea=os.environ.get("TEA"), check=module.check_mode, cwd=os.getcwd())
`

const ansible = await unlessUnavailable('Ansible', ansibleEnvironment)

describe.skipIf(!ansible || !(await canStartHosts()))('with Ansible itself', () => {
  const fleet = useHosts(1)
  const play = (tasks: unknown[], exit = 0) => {
    const files = { 'library/echo.py': ECHO, 'group_vars/all.yml': 'tricky: !unsafe "{{ 6 * 7 }}"' }
    return playOn(fleet, tasks, { flags: ['--with-ansible', '--diff'], env: ansible, files, exit })
  }

  it("runs a project's own module with the task's data, user, environment and mode", async () => {
    const given = ['{{ tricky }}', '007', 1.5, null, { é: true }]
    const that = [
      "there.given == [tricky, '007', 1.5, none, {'é': true}]",
      'there.uid == 0 and there.tea == tricky and there.check',
      'here.cwd == playbook_dir and not here.check',
    ]
    const output = await play([
      { echo: { given }, environment: { TEA: '{{ tricky }}' }, check_mode: true, register: 'there' },
      { echo: {}, delegate_to: 'localhost', become: false, register: 'here' },
      { assert: { that } },
    ])
    expect(output).toContain('a word of warning')
  })

  it('trusts only the pinned key of an instance, and warns that the stack owns nothing', async () => {
    for (const [name, value] of Object.entries({ ...ansible, HOME: folder() })) vi.stubEnv(name, value)
    onTestFinished(() => vi.unstubAllEnvs())
    const [{ name: host, address, port, hostKey }] = fleet.hosts
    const login = { host, address, port, user: fleet.user, keyFile: fleet.keyFile, sshArguments: ['-F', '/dev/null'] }
    const warn = vi.fn()
    const ping = (pinned: string) =>
      ansibleModule('ping', { library: [] }).run(new Map(), {
        ...{ host, warn, mode: 'up', signal: new AbortController().signal, environment: new Map(), dialer: {} },
        connection: { settings: { ...login, transport: 'ssh', timeoutSeconds: 30, hostKeyChecking: false } },
        cloud: { ownership: { noteHandOver: vi.fn() } },
        name: 'ping',
        shell: { run: () => {} },
        instances: { at: () => ({ hostKey: () => pinned }) },
        scope: { get: () => undefined, surroundings: { baseFolder: folder() } },
      })
    expect((await ping(hostKey)).fields).toEqual({ changed: false, ping: 'pong' })
    expect(warn.mock.calls[0][0]).toContain('the stack does not own')
    await expect(ping(readFileSync(`${fleet.keyFile}.pub`, 'utf8').trim())).rejects.toThrow(
      /Host key verification failed/,
    )
  })

  it('takes back facts, changes, differences and failures', async () => {
    const setting = { 'community.general.git_config': { scope: 'system', name: 'tea.kind', value: 'green' } }
    const tasks = [
      { 'community.general.listen_ports_facts': { command: 'ss' } },
      { assert: { that: 'ansible_facts.tcp_listen is sequence' } },
      setting,
      setting,
      { 'no.such.module': {}, ignore_errors: true },
      { 'community.general.git_config': { scope: 'local', name: 'tea.kind', value: 'green' } },
    ]
    const output = await play(tasks, 2)
    expect(recap(output).h1, output).toMatchObject({ changed: 1, ignored: 1, failed: 1 })
    expect(output).toMatch(/^\+green/m)
    expect(output).toMatch(/couldn't resolve module.*no\.such\.module/)
  })
})
