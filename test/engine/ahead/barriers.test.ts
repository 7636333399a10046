import { readFileSync } from 'node:fs'
import { beforeEach, describe, expect, onTestFinished, test } from 'vitest'
import { muster } from '../../support/cli.ts'
import { canStartHosts } from '../../support/hosts.ts'
import { useHosts } from '../../support/use-hosts.ts'
import { playOn, runPlays } from './support.ts'

const LOOK = { file: { path: '/srv/t', state: 'directory' } }
const addLine = (line: string, more = {}) => ({ lineinfile: { path: '/srv/t/f', line }, ...more })
const onlyOn = (host: string) => ({ when: `inventory_hostname == '${host}'` })

describe.skipIf(!(await canStartHosts()))('a look that was taken ahead', () => {
  const fleet = useHosts(1)
  const run = (script: string) => fleet.hosts[0].run(script)
  beforeEach(
    async () => void (await run('rm -rf /srv/t; mkdir /srv/t; echo first > /srv/t/f; ln -s t/f /srv/link || :')),
  )

  test.each([
    ['a command', 'a', [{ shell: 'echo second >> /srv/t/f' }]],
    ['an include', 'a', [{ include_tasks: 'more.yml' }]],
    ['a handler', 'a', [{ debug: {}, changed_when: true, notify: 'add' }, { meta: 'flush_handlers' }]],
    ['a write through a link', 'a', [{ lineinfile: { path: '/srv/link', line: 'second' } }]],
    [
      'a validate command',
      'a',
      [{ copy: { dest: '/srv/t/g', content: 'second\n', validate: 'sh -c "cat %s >> /srv/t/f"' } }],
    ],
    ['a rescue', 'a', [{ block: [{ assert: { that: false } }], rescue: [addLine('second')] }]],
    ["another host's change", 'a:b', [addLine('second', onlyOn('b'))]],
    ["another host's command", 'a:b', [{ shell: 'echo second >> /srv/t/f', ...onlyOn('b') }]],
    ['a task that another host delegates', 'a:b', [addLine('second', { delegate_to: 'a', ...onlyOn('b') })]],
    ['a change as another user', 'a', [addLine('second', { become_user: '{{ "root" }}', environment: { A: 'b' } })]],
  ])('does not outlive %s', async (_, hosts, between) => {
    const tasks = [addLine('first'), ...between, addLine('third', onlyOn('a'))]
    const files = { 'more.yml': JSON.stringify([addLine('second')]) }
    await runPlays(fleet, [playOn(hosts, tasks, { handlers: [addLine('second', { name: 'add' })] })], { files })
    expect(await run('cat /srv/t/f')).toBe('first\nsecond\nthird\n')
  })

  test('does not outlive the making of a folder that its path reaches through a link', async () => {
    await run('ln -s new /srv/t/to-new')
    const tasks = [
      { file: { path: '/srv/t/new', state: 'directory' } },
      { copy: { dest: '/srv/t/to-new/f', content: 'text' } },
    ]
    await runPlays(fleet, [playOn('a', tasks)])
    expect(await run('cat /srv/t/new/f')).toBe('text')
  })

  test('does not outlive a change that reaches its file by another mount', async () => {
    await run(
      'mkdir -p /srv/t/d/e /srv/seen; touch /srv/t/d/e/g /srv/file; mount --bind /srv/t/d/e /srv/seen; mount --bind /srv/t/f /srv/file',
    )
    onTestFinished(() => run('umount /srv/seen /srv/file'))
    const tasks = [
      { file: { path: '/srv/t/f', mode: '0600' } },
      { file: { path: '/srv/file', mode: '0600' } },
      { file: { path: '/srv/t/d', state: 'absent' } },
      { file: { path: '/srv/seen/g', state: 'absent' } },
    ]
    const { endings } = await runPlays(fleet, [playOn('a', tasks)])
    expect(endings.map(({ outcome }) => outcome)).toEqual(['changed', 'ok', 'changed', 'ok'])
  })

  test("does not outlive an earlier item's change as another user", async () => {
    await run('chown -R ubuntu /srv/t')
    await runPlays(fleet, [
      playOn('a', [addLine('{{ item }}', { become_user: '{{ item }}', loop: ['root', 'ubuntu'] })]),
    ])
    expect(await run('cat /srv/t/f')).toBe('first\nroot\nubuntu\n')
  })

  test.each(['file', 'slurp'])('fails no earlier task where the path of a %s task is no path', async (module) => {
    const tasks = [{ slurp: { path: '/srv/t/f' } }, LOOK, { [module]: { path: '/srv/\0' }, ignore_errors: true }]
    const { endings } = await runPlays(fleet, [playOn('a', tasks)])
    expect(endings.map(({ outcome }) => outcome)).toEqual(['ok', 'ok', 'failed'])
  })

  test('does not outlive the turn of a host that went first', async () => {
    await runPlays(fleet, [playOn('a:b', [LOOK, addLine('{{ inventory_hostname }}')])], { flags: ['--forks', '1'] })
    expect(await run('cat /srv/t/f')).toBe('first\na\nb\n')
  })

  test("does not outlive a lookup's command, which runs once", async () => {
    const { address, port } = fleet.hosts[0]
    const ssh = `ssh -F /dev/null -o UserKnownHostsFile=${fleet.knownHosts} -i ${fleet.keyFile} -p ${port} root@${address}`
    const tasks = [
      addLine('first'),
      { debug: { msg: `{{ lookup('pipe', '${ssh} "echo second >> /srv/t/f"') }}` } },
      addLine('third'),
      { file: { path: "{{ lookup('pipe', 'echo ran >> ran; echo /srv/t') }}", state: 'directory' } },
    ]
    const { cwd } = await runPlays(fleet, [playOn('a', tasks)])
    expect(await run('cat /srv/t/f')).toBe('first\nsecond\nthird\n')
    expect(readFileSync(`${cwd}/ran`, 'utf8')).toBe('ran\n')
  })

  test('is taken again once it has waited behind a slow host', async () => {
    // b waits for a pipe. It is fed only after a's look has grown old, and something else has changed the file.
    await run('mkfifo /srv/t/pipe')
    const meanwhile = run('exec 3>/srv/t/pipe; sleep 2; echo second >> /srv/t/f')
    const wait = { slurp: { src: "/srv/t/{{ 'pipe' if inventory_hostname == 'b' else 'f' }}" } }
    await Promise.all([runPlays(fleet, [playOn('a:b', [wait, addLine('third', onlyOn('a'))])]), meanwhile])
    expect(await run('cat /srv/t/f')).toBe('first\nsecond\nthird\n')
  })

  test('reads no file whose task is skipped, and leaves the access time that stat shows', async () => {
    await run('echo text > /srv/t/g; touch -a -d @1000 /srv/t/f /srv/t/g')
    const tasks = [
      { ...LOOK, register: 'folder' },
      { slurp: { src: '/srv/t/g' }, when: 'folder is changed' },
      { file: { path: '/srv/t', mode: '0700' } },
      { stat: { path: '/srv/t/f' }, register: 'f' },
      addLine('first'),
      { assert: { that: 'f.stat.atime == 1000' } },
    ]
    await runPlays(fleet, [playOn('a', tasks, { vars: { folder: { changed: true } } })])
    expect(await run('stat -c %X /srv/t/g')).toBe('1000\n')
  })

  test('reads no file of a task that --start-at-task passes over, or that facts decide against', async () => {
    await run('touch -a -d @1000 /srv/t/f')
    const gathering = (tasks: object[]) => [playOn('a', tasks, { gather_facts: true })]
    await runPlays(fleet, gathering([addLine('first'), { ...LOOK, name: 'here' }]), {
      flags: ['--start-at-task', 'here'],
    })
    await runPlays(fleet, gathering([addLine('first', { when: 'ansible_system is not defined' })]))
    expect(await run('stat -c %X /srv/t/f')).toBe('1000\n')
  })

  test('fails only its own task, and gives way to a whole one where the file is large', async () => {
    await run('seq 100000 > /srv/t/f; mkdir -m 700 /srv/t/closed; chown ubuntu /srv/t /srv/t/f')
    const tasks = [
      LOOK,
      { file: { path: '/srv/t/closed/x', state: 'absent' }, ignore_errors: true },
      addLine('100000'),
      { slurp: { src: '/srv/t/f' }, register: 'f' },
      { assert: { that: "(f.content | b64decode).endswith('\\n100000\\n')" } },
    ]
    const { endings } = await runPlays(fleet, [playOn('a', tasks, { become: false })])
    expect(endings.map(({ outcome }) => outcome)).toEqual(['ok', 'failed', 'ok', 'ok', 'ok'])
    expect(endings[1].result.msg).toBe('/srv/t/closed/x: Permission denied')
  })
})

test('a mistyped MUSTER_LOOK_AHEAD is refused', async () => {
  const run = await muster(['exec', '-i', 'h,', 'all', '-m', 'debug'], { env: { MUSTER_LOOK_AHEAD: 'flase' } })
  expect(run).toMatchObject({ exit: 1, stderr: expect.stringContaining('must be true or false, not "flase"') })
})
