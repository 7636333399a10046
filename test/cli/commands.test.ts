import { execFileSync } from 'node:child_process'
import { existsSync, readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { COMMANDS } from '../../commands/index.ts'
import { respell } from '../../src/cli/respell.ts'
import { folder, muster } from '../support/cli.ts'
import { localProject, playOf } from '../support/local-play.ts'

test.each(Object.entries(COMMANDS))('%s has a summary and an example for --help', (_, command) => {
  expect(command.summary).toMatch(/\.$/)
  expect(command.examples?.length).toBeGreaterThan(0)
})

test.each([
  [
    ['run', '-vv', 'a', '--verbose'],
    ['run', 'a', '--verbosity=3'],
  ],
  [
    ['run', '-bvK', 'a'],
    ['run', '-bK', 'a', '--verbosity=1'],
  ],
  [
    ['run', '--ssh-common-args', '-J jump'],
    ['run', '--ssh-common-args', ' -J jump'],
  ],
  [
    ['exec', '-v', '--', 'ls', '-v'],
    ['exec', '--verbosity=1', '--', 'ls', '-v'],
  ],
])('%j is read as %j', (given, read) => {
  expect(respell(given)).toEqual(read)
})

describe.concurrent('the command line', () => {
  test.for([
    [['upp'], 'Did you mean "up"?'],
    [['run', 'site.yml', '--limt', 'x'], 'Did you mean "--limit"?'],
    [['run'], 'muster run --help'],
    [['run', 'absent.yml'], 'absent.yml'],
    [['up', 'absent.yml'], 'absent.yml'],
    [['run', 'broken.yml'], 'broken.yml:2:'],
    [['run', 'broken.yml', '-e', 'oops'], 'name=value'],
    [['doc', 'lineinfil'], 'Did you mean "lineinfile"?'],
    [['init', 'wbe'], 'web'],
  ])('%j is refused with exit 1 and a way out', async ([args, words], { expect }) => {
    const { exit, stdout, stderr } = await muster(args, { cwd: folder({ 'broken.yml': '- hosts: a\n  tasks: [}\n' }) })
    expect([exit, stdout, stderr]).toEqual([1, '', expect.stringContaining(words)])
    expect(stderr).not.toMatch(/\n\s+at /)
  })

  test('--help shows examples', async ({ expect }) => {
    const { exit, stdout } = await muster(['up', '--help'])
    expect([exit, stdout]).toEqual([0, expect.stringMatching(/EXAMPLES\s+\$ muster up/)])
  })

  test('doc lists parameters with their defaults and aliases', async ({ expect }) => {
    const { stdout } = await muster(['doc', 'ansible.builtin.lineinfile'])
    expect(stdout).toMatch(/state {2}\(.*present.*\)\n\s+.*Default `present`/)
    expect(stdout).toMatch(/Also .*`dest`/)
  })

  test('init writes a template that passes check, and never overwrites', async ({ expect }) => {
    const cwd = folder({ 'README.md': 'mine' })
    expect((await muster(['init', 'web'], { cwd })).stdout).toContain('muster up stack.yml --sandbox')
    expect(await muster(['check', 'stack.yml'], { cwd })).toMatchObject({ exit: 0, stderr: '' })
    expect(readFileSync(join(cwd, 'README.md'), 'utf8')).toBe('mine')

    const taken = folder({ 'stack.yml': 'mine' })
    expect((await muster(['init', 'web'], { cwd: taken })).exit).toBe(1)
    expect(readdirSync(taken)).toEqual(['stack.yml'])
  })

  test('bash completes commands, flags and modules', async ({ expect }) => {
    const { stdout: script } = await muster(['completion', 'bash'])
    const complete = (...words: string[]) => {
      const ask = `COMP_WORDS=(muster "$@"); COMP_CWORD=$#; _muster; echo "\${COMPREPLY[*]}"`
      return execFileSync('bash', ['-c', `${script}\n${ask}`, 'bash', ...words], { encoding: 'utf8' }).trim()
    }
    expect([
      complete('pl'),
      complete('up', 'x', '--pru'),
      complete('doc', 'blocki'),
      complete('sandbox', 'sto'),
    ]).toEqual(['plan', '--prune', 'blockinfile', 'stop'])
  })

  test("the listings are laid out as Ansible's are, and run nothing", async ({ expect }) => {
    const tasks = [
      { name: 'One', shell: 'touch ran', tags: ['b', 'a'] },
      { debug: null },
      { debug: null, tags: 'never' },
    ]
    const { run, cwd } = localProject([playOf('up', tasks, { name: 'Play', tags: 'p' })])
    const { stdout } = await run(['--list-hosts', '--list-tasks', '--list-tags', '-l', 'h2'])
    expect(stdout.split('\n')).toEqual([
      '',
      'playbook: site.yml',
      '',
      '  play #1 (up): Play\tTAGS: [p]',
      "    pattern: ['up']",
      '    hosts (1):',
      '      h2',
      '    tasks:',
      '      One\tTAGS: [a, b, p]',
      '      debug\tTAGS: [p]',
      '      TASK TAGS: [a, b, p]',
      '',
    ])
    expect(existsSync(join(cwd, 'ran'))).toBe(false)
  })
})
