import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, it, vi } from 'vitest'
import { ansibleRoutines } from '../../src/plugins/python/ansible-routines.ts'
import { ansibleEnvironment } from '../support/ansible.ts'
import { folder, muster, startMuster } from '../support/cli.ts'
import { playOf } from '../support/local-play.ts'
import { unlessUnavailable } from '../support/tools.ts'

const FILTERS = `import os, time
from jinja2 import pass_context

def broken(value):
    raise ValueError('bad ' + value[2:])

def hang(_):
    open('pid', 'w').write(str(os.getpid()))
    time.sleep(600)

class FilterModule:
    def filters(self):
        return {
            'echo': lambda *args, **named: print('noise') or [args, named],
            'pid': lambda _: os.getpid(),
            'backwards': lambda text: text[::-1],
            'title': lambda _: 'mine',
            'read': pass_context(lambda context, name: context[name]),
            'die': lambda _: os._exit(7),
            'broken': broken,
            'hang': hang,
        }
`
const lookupOf = (body: string) => `import os, subprocess
from ansible.plugins.lookup import LookupBase

class LookupModule(LookupBase):
    def run(self, terms, variables=None, **options):
        ${body}
`
const FILES = {
  'filter_plugins/own.py': FILTERS,
  'lookup_plugins/shout.py': lookupOf('return [variables[term].upper() for term in terms]'),
  'lookup_plugins/environ.py': lookupOf('return [os.environ.get(terms[0])]'),
  'lookup_plugins/sleepy.py': lookupOf("subprocess.run('echo $$ >sleeper; exec sleep 600', shell=True)"),
  'roles/late/test_plugins/own.py': "class TestModule:\n    def tests(self):\n        return {'big': lambda n: n > 9}",
  'roles/late/tasks/main.yml': '- assert: {that: [10 is big, 1 is not big]}',
  'library/old.py': '',
}
const project = (tasks: object[], more = {}) =>
  folder({ ...FILES, 'site.yml': JSON.stringify([playOf('localhost', tasks, more)], null, 1) })
const say = (expression: string, more = {}) => ({ command: `echo {{ ${expression} }}`, ...more })

function isAlive(cwd: string, file: string) {
  const stat = `/proc/${Number(readFileSync(join(cwd, file), 'utf8'))}/stat`
  return existsSync(stat) && !/\) Z /.test(readFileSync(stat, 'utf8'))
}

it('without the flag, each is named as what it is, with the way out', async () => {
  const expressions = ['1 | pid', "lookup('shout')", '1 | community.general.hashids_encode', '1 | a.b.c', '1 | uper']
  const cwd = project([...expressions.map((each) => say(each)), { ping: null, with_shout: [] }, { old: null }])
  const { exit, stdout } = await muster(['check', 'site.yml', '--json'], { cwd })
  const events = stdout
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line))
  expect(exit).toBe(1)
  expect(events.filter(({ type }) => type === 'problem').map((event) => JSON.stringify(event))).toEqual(
    [
      /pid\\" is a Python plugin, in filter_plugins\/own.py.*--with-ansible/,
      /shout\\" is a Python plugin, in lookup_plugins\/shout.py.*--with-ansible/,
      /hashids_encode\\" is an Ansible plugin.*--with-ansible/,
      /a.b.c\\" is an Ansible plugin.*--with-ansible/,
      /unknown filter.*Did you mean/,
      /shout\\" is a Python plugin/,
      /old is a module for Ansible, in library\/old.py.*--with-ansible/,
    ].map((pattern) => expect.stringMatching(pattern)),
  )
})

it('says so if there is no Ansible', async () => {
  const options = { cwd: project([say('1 | pid')]), env: { PATH: folder() } }
  const { exit, output } = await muster(['run', 'site.yml', '--with-ansible'], options)
  expect(output).toContain('needs the ansible program')
  expect(exit).toBe(1)
})

const env = await unlessUnavailable('Ansible', ansibleEnvironment)

describe.skipIf(!env).concurrent('with Ansible', () => {
  const RUN = ['run', 'site.yml', '--with-ansible', '-v']

  it("one process runs a project's, a role's, a collection's and Ansible's own", async () => {
    const that = [
      "(data | echo(2.0, a='é'))[0] | list == [data, 2.0]",
      "(1 | echo(2.0))[0][1] is float and (1 | echo(a='é'))[1] == {'a': 'é'}",
      "(('2020-01-02 03:04:05' | to_datetime) | echo)[0][0].hour == 3",
      '(said.stdout | echo)[0][0] | length == 9',
      '1 | pid == first',
      "'a' | title == 'mine' and 'a' | ansible.builtin.title == 'A'",
      "'nested' | read == 'cba' and lookup('shout', 'nested') == 'CBA'",
      "lookup('shout', 'missing_too') | default('none') == 'none'",
      "'ping' is community.general.a_module and 'a' | community.general.crc32 == 'e8b7be43'",
      "query('community.general.filetree', 'library') | map(attribute='path') == ['old.py']",
      "lookup('community.general.merge_variables', '^part_') == [1, 2]",
    ]
    const tasks = [
      { shell: "echo '((1 + 1))' | tr '()' '{}'", register: 'said' },
      { set_fact: { first: '{{ 1 | pid }}' } },
      { assert: { that } },
      { assert: { that: "item == 'CBA'" }, with_shout: ['nested'] },
      { include_role: { name: "{{ 'etal' | backwards }}" } },
    ]
    const vars = {
      data: { a: [1, null, true] },
      nested: "{{ 'abc' | backwards }}",
      missing_too: '{{ missing }}',
      part_a: [1],
      part_b: [2],
    }
    const { exit, output } = await muster(RUN, { cwd: project(tasks, { vars }), env })
    expect(exit, output).toBe(0)
    expect(output).not.toContain('noise')
  })

  it('secrets stay masked, and a failure, a death or a time-out costs one task', async () => {
    const forgiven = { ignore_errors: true }
    const tasks = [
      say('key | backwards'),
      say("lookup('shout', 'key')"),
      say('key | broken', forgiven),
      say("lookup('sleepy')", { ...forgiven, timeout: 2 }),
      say('1 | die', forgiven),
      say("'niaga' | backwards"),
    ]
    const cwd = project(tasks, { vars: { key: "{{ lookup('env', 'AWS_SESSION_TOKEN') }}" } })
    const { exit, output, stdout, stderr } = await muster(RUN, {
      cwd,
      env: { ...env, AWS_SESSION_TOKEN: 'opensesame' },
    })
    expect(exit, output).toBe(0)
    expect(output).not.toMatch(/sesame|emases/i)
    expect(stderr).toContain('own.py:5:1  the filter "broken" failed: ValueError')
    expect(stdout).toMatch(/timed out.*its status was 7.*again/s)
    expect(isAlive(cwd, 'sleeper')).toBe(false)
  })

  it.each([
    ['1 | hang', 'pid'],
    ["lookup('sleepy')", 'sleeper'],
  ])('a signal ends %s', async (expression, file) => {
    const cwd = project([say(expression)])
    const { child, finished } = startMuster(RUN, { cwd, env })
    await vi.waitUntil(() => existsSync(join(cwd, file)) && readFileSync(join(cwd, file)).length > 0, 60_000)
    child.kill('SIGTERM')
    expect((await finished).exit).toBe(143)
    await vi.waitUntil(() => !isAlive(cwd, file), 10_000)
  })

  it('a typo is still an error before the run', async () => {
    const cwd = project([{ command: 'touch ran' }, say('1 | uper')])
    const { exit, output } = await muster(RUN, { cwd, env })
    expect([exit, existsSync(join(cwd, 'ran'))]).toEqual([1, false])
    expect(output).toContain('Did you mean "upper"?')
  })

  it('a plan runs no lookup, and in the sandbox none reaches AWS', () => {
    const root = folder({ ...FILES, 'lookup_plugins/aws_mine.py': lookupOf('return []') })
    for (const [name, value] of Object.entries({ ...env, HOME: root, AWS_PROFILE: 'real' })) vi.stubEnv(name, value)
    const folders = { filter: [], test: [], lookup: [join(root, 'lookup_plugins')] }
    const find = ansibleRoutines({ folder: root, confined: true }, folders)
    const warn = vi.fn()
    const lookup = (name: string, readOnly: boolean) => {
      const scope = { get() {}, names: () => [], surroundings: { readOnly, baseFolder: root } }
      return find('lookup', name).routine(['AWS_PROFILE'], { name, args: [], kwargs: new Map(), site: { scope, warn } })
    }
    expect(lookup('environ', false)).toEqual([null])
    vi.unstubAllEnvs()
    expect(() => lookup('aws_mine', false)).toThrow('cannot reach the sandbox')
    expect(lookup('environ', true)).toEqual(['(result of environ)'])
    expect(warn).toHaveBeenCalledWith('the environ lookup is not run in a plan', expect.anything())
  })
})
