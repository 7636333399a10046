import { execFile } from 'node:child_process'
import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { promisify } from 'node:util'
import { describe, expect, test } from 'vitest'
import { parse } from 'yaml'
import { JOBS } from '../../commands/help.ts'
import { COMMANDS } from '../../commands/index.ts'
import { sealVault } from '../../src/vault/vault.ts'
import { ansibleEnvironment } from '../support/ansible.ts'
import { folder, isolatedEnvironment, muster } from '../support/cli.ts'
import { unlessUnavailable } from '../support/tools.ts'

const ansible = await unlessUnavailable('Ansible', ansibleEnvironment)
const sealed = (text: string) => sealVault(text, 'the-password', Buffer.alloc(32), '')

const cwd = folder({
  'ansible.cfg': '[defaults]\ninventory = hosts.ini\n',
  'hosts.ini': `lone x=1
[web]
w2 t="{{ x }}"
w1
[db]
d1:2222
w1
[empty]
[prod:children]
web
db
[prod:vars]
env=prod
[all:vars]
ansible_connection=local
`,
  'group_vars/web.yml': 'sizes: [1, {k: 2.5}]',
  'secret/hosts.ini': 'one ansible_password=hunter22\n',
  'secret/group_vars/all.yml': sealed('db_pass: swordfish'),
  'secret/host_vars/one.yml': `token: !vault |\n${sealed('inline-secret').replace(/^(?=.)/gm, '  ')}`,
  pw: 'the-password',
})
const run = (line: string, ...more: string[]) => muster([...line.split(' '), ...more], { cwd })

describe.skipIf(!ansible)('inventory prints what ansible-inventory does', () => {
  const asData = (text: string) =>
    JSON.parse(JSON.stringify(parse(text), (key, value) => (key === 'profile' ? undefined : value)))
  test.each([
    ['--graph', String],
    ['--graph prod', String],
    ['--graph --vars', String],
    ['--host w2', String],
    ['--list', asData],
    ['--list --limit db', asData],
    ['--list --yaml', asData],
  ])('%s', async (flags, read) => {
    const env = { ...isolatedEnvironment(), ...ansible }
    const oracle = promisify(execFile)('sh', ['-c', `ansible-inventory ${flags} </dev/null 2>/dev/null | cat`], {
      cwd,
      env,
    })
    const [wanted, found] = await Promise.all([oracle, run(`inventory ${flags}`)])
    expect(wanted.stdout).toContain(flags.includes('--host') ? 'prod' : 'w1')
    expect(read(found.stdout)).toEqual(read(wanted.stdout))
  })
})

test.each(['--list', '--list --yaml', '--host one', '--graph --vars'])(
  'inventory %s prints no secret',
  async (flags) => {
    const { exit, stdout } = await run(`inventory -i secret/hosts.ini --vault-password-file pw ${flags}`)
    expect([exit, stdout]).toEqual([0, expect.stringMatching(/db_pass.*\*{8}.*ANSIBLE_VAULT/s)])
    expect(stdout).not.toMatch(/swordfish|hunter22|inline-secret/)
  },
)

test("a module runs on ansible.cfg's inventory, with its variables and group_vars", async () => {
  const { exit, stdout } = await run('exec w2 -m debug -e x=7 -a', 'msg="{{ t }} {{ sizes[0] }} {{ env }}"')
  expect([exit, stdout]).toEqual([0, 'w2 | SUCCESS => {\n    "msg": "7 1 prod"\n}\n'])
})

test('a command is text, and has its host in front of each line', async () => {
  expect(
    await run('exec -i hosts.ini prod --limit d1 --', 'echo "{{ x }} creates=/"; echo oh >&2; exit 3'),
  ).toMatchObject({
    exit: 2,
    stdout: 'd1 | {{ x }} creates=/\n',
    stderr: 'd1 | oh\nd1 | failed: status 3\n',
  })
})

test('--check changes nothing, and --json has the result', async () => {
  const { stdout } = await run('exec lone -m copy --check --json -a', '{"dest": "made", "content": "x"}')
  expect([stdout.includes('"outcome":"changed"'), existsSync(join(cwd, 'made'))]).toEqual([true, false])
})

test.each([
  ['exec all:!wbe -m ping', 'error: "wbe" matches no host'],
  ['exec web -m fiel', 'error: unknown module "fiel"'],
  ['exec web -m file -a pth=x', 'error: unknown parameter "pth"'],
  ['exec web -m shell -a echo hi', 'take no command beside them'],
  ['exec -i hosts.ini web --check -- true', '--check is for a module'],
  ['inventory -i hosts.ini', 'Add --graph, --list or --host'],
  ['inventory --graph prdo', 'there is no group "prdo"'],
  ['inventory --host web', '"web" is several'],
  ['cp s.yml a b', 'exactly one side'],
  ['ssh s.yml -L 80:x', '-L 80:x is not a tunnel'],
])('%s is refused', async (line, message) => {
  expect(await run(line)).toMatchObject({ exit: 1, stdout: '', stderr: expect.stringContaining(message) })
})

test('--help lists every command once, under its job', async () => {
  const names = [...new Set(Object.keys(COMMANDS).map((id) => id.split(':')[0]))]
  expect(Object.values(JOBS).flat().sort()).toEqual(names.sort())
  const { stdout } = await run('--help')
  expect(stdout.match(/(?<=^ {2})[a-z]+(?= {2,}[A-Z])/gm)).toEqual(Object.values(JOBS).flat())
})
