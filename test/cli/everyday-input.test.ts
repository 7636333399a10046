import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, test } from 'vitest'
import { folder, muster } from '../support/cli.ts'
import { localProject, playOf } from '../support/local-play.ts'

const holds = (...that: string[]) => ({ assert: { that } })
const latin1 = (text: string) => Buffer.from(text, 'latin1')

describe.concurrent('muster run', () => {
  test('gives its version in the form that Packer reads', async ({ expect }) => {
    expect((await muster(['run', '--version'])).stdout).toMatch(/^muster \d+\.\d+\.\d+\n$/)
  })

  test("takes a playbook's name in a collection", async ({ expect }) => {
    const site = JSON.stringify([playOf('localhost', [{ debug: { msg: 'from the collection' } }])])
    const ANSIBLE_COLLECTIONS_PATH = folder({ 'ansible_collections/acme/tools/playbooks/site.yml': site })
    const { stdout } = await muster(['run', 'acme.tools.site'], { env: { ANSIBLE_COLLECTIONS_PATH } })
    expect(stdout).toContain('from the collection')
  })

  test('repeats an address that lacks its comma', async ({ expect }) => {
    const { stderr } = await localProject([playOf('h1', [])]).run(['-i', '192.0.2.1'])
    expect(stderr).toContain('-i 192.0.2.1,')
  })

  test('reads files as editors and spreadsheets save them', async ({ expect }) => {
    const tasks = [
      { template: { src: 'note.j2', dest: 'note' } },
      holds(
        "lookup('csvfile', 'web1', file='wide.tsv') == 'shop'",
        "lookup('csvfile', 'web1', file='marked.csv', delimiter=',') == 'shop'",
        "lookup('ini', 'owner', file='wide.ini', section='web') == 'shop'",
      ),
    ]
    const project = localProject([playOf('h1', tasks)], {
      'hosts.ini': latin1('# Café\nh1 ansible_connection=local\n'),
      'ansible.cfg': latin1('# Café\n[defaults]\nforks=3\n'),
      'note.j2': latin1('Café {{ ansible_forks }}\n'),
      'wide.tsv': Buffer.from('\ufeffweb1\tshop\r\n', 'utf16le'),
      'wide.ini': Buffer.from('\ufeff[web]\r\nowner=shop\r\n', 'utf16le').swap16(),
      'marked.csv': '\ufeffweb1,shop\r\n',
    })
    expect((await project.run()).output).toContain('All assertions passed')
    expect(readFileSync(join(project.cwd, 'note'))).toEqual(latin1('Café 3\n'))
  })

  test("expands variables in the controller's paths", async ({ expect }) => {
    const PLACE = folder({ 'vars/a.yml': 'a: 1', 'b.yml': 'b: 2' })
    const tasks = [
      { include_vars: { dir: '$PLACE/vars' } },
      { include_vars: '$PLACE/b.yml' },
      { copy: { src: '$PLACE/b.yml', dest: 'copied' } },
      { fetch: { src: 'copied', dest: '$PLACE/back', flat: true } },
      holds('a + b == 3', "'~root/x' | expanduser is match('/.+/x')"),
    ]
    expect((await localProject([playOf('h1', tasks)]).run([], { env: { PLACE } })).output).toContain(
      'All assertions passed',
    )
    expect(readFileSync(join(PLACE, 'back'), 'utf8')).toBe('b: 2')
  })

  test('names the host that a later batch has yet to reach', async ({ expect }) => {
    const tasks = [
      { debug: { msg: 'hi' }, register: 'said' },
      { debug: { msg: "{{ ansible_play_hosts | map('extract', hostvars, 'said') }}" } },
    ]
    const { stderr } = await localProject([playOf('up', tasks, { serial: 2 })]).run()
    expect(stderr).toMatch(/h3 has no "said".*serial.*collect\('said'\)/)
  })

  test('stops a file that includes itself at the limit', async ({ expect }) => {
    const project = localProject([playOf('h1', [{ include_tasks: 't.yml' }])], { 't.yml': '- include_tasks: t.yml' })
    expect((await project.run()).stderr).toContain('nested deeper than the limit of 1000')
  })

  test('runs what only old releases took', async ({ expect }) => {
    const tasks = [
      { include: 'outer.yml size={{ size }}-x' },
      { include: 'inner.yml size={{ size }}-{{ item }}', with_items: ['x-y'] },
      { debug: null, with_file: 'source', register: 'read' },
      { debug: null, with_lines: 'lister', register: 'listed' },
      holds(
        "read.results[0].item == 'text'",
        "listed.results[0].item == 'line'",
        "ansible_user == lookup('pipe', 'id -un')",
      ),
    ]
    const vars = { size: 'large', source: 'note', lister: 'echo line' }
    const { output } = await localProject([playOf('h1', tasks, { vars })], {
      'outer.yml': '- include: inner.yml size={{ size }}-y',
      'inner.yml': `- assert: {that: size == 'large-x-y'}`,
      note: 'text',
    }).run()
    expect(output.match(/All assertions passed/g), output).toHaveLength(3)
  })
})
