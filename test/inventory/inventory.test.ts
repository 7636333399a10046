import { chmodSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import fc from 'fast-check'
import { describe, expect, it } from 'vitest'
import { MusterError } from '../../src/core/errors.ts'
import { Template } from '../../src/core/value.ts'
import { splitAddress } from '../../src/inventory/address.ts'
import { parseIniInventory } from '../../src/inventory/ini.ts'
import { loadInventory } from '../../src/inventory/inventory.ts'
import { limitTerms } from '../../src/inventory/patterns.ts'
import { repr } from '../../src/python/text.ts'
import { createVault } from '../../src/vault/vault.ts'
import { createFiles } from '../../src/yaml/files.ts'
import { folder } from '../support/cli.ts'
import { thrownBy } from '../support/thrown.ts'

async function load(contents: Record<string, string>, { source = 'hosts', ...options } = {}) {
  const root = folder(contents)
  for (const name of Object.keys(contents)) if (name.endsWith('.sh')) chmodSync(join(root, name), 0o755)
  const problems = []
  const report = (problem) => problems.push(problem)
  const sources = [source.includes(',') ? source : join(root, source)]
  const files = createFiles(createVault([]), report)
  const inventory = await loadInventory({ sources, files, playbookFolder: root, report, ...options })
  return { inventory, problems, root, shown: (host: string) => repr(inventory.variablesOf(host, root)) }
}

describe('sources', () => {
  it('reads INI values as Python literals, and ranges and ports in names', async () => {
    const { inventory, shown } = await load({
      hosts: `w[08:10:2]-[a:b]\n[::1]:2222 n=5 s="a b" l=[1] z=007 # remark\n[all:vars]\nt = {{ n }} x`,
    })
    expect(inventory.hosts()).toEqual(['w08-a', 'w08-b', 'w10-a', 'w10-b', '::1'])
    expect(shown('::1')).toContain("'ansible_port': 2222, 'n': 5, 's': 'a b', 'l': [1], 'z': '007'")
    expect(inventory.variablesOf('::1').get('t')).toBeInstanceOf(Template)
  })

  it('warns of a remark that becomes part of a value', async () => {
    const { problems, shown } = await load({ hosts: 'h\n[all:vars]\na=me # admin\nb=22 # ssh' })
    expect(shown('h')).toBe("{'a': 'me # admin', 'b': 22}")
    expect(problems).toMatchObject([{ severity: 'warning', at: { line: 3 } }])
  })

  it('orders a parent by where its children are declared', async () => {
    const { inventory } = await load({ hosts: '[site:children]\ndb\nweb\n[web]\nw\n[db]\nd' })
    expect(inventory.hostsOf('site')).toEqual(['w', 'd'])
  })

  it('knows YAML by its content', async () => {
    const { inventory } = await load({ hosts: '# hosts\nall:\n  hosts: {z: }\n  children:\n    web: {hosts: {a: }}' })
    expect([inventory.hosts(), inventory.groupsOf('z'), inventory.groupsOf('a')]).toEqual([
      ['z', 'a'],
      ['ungrouped'],
      ['web'],
    ])
  })

  it('takes a list of hosts', async () => {
    const { inventory, shown } = await load({}, { source: 'a, b:22,' })
    expect([inventory.hosts(), shown('b')]).toEqual([['a', 'b'], "{'ansible_port': 22}"])
  })

  it('asks a script about each host, and takes its text as data', async () => {
    const script = `#!/bin/sh\n[ $1 = --list ] && echo '{"web": ["a"]}' || echo '{"tag": "{{ '$2' }}"}'`
    const { inventory } = await load({ 'list.sh': script }, { source: 'list.sh' })
    expect(inventory.variablesOf('a').get('tag')).toBe('{{ a }}')
    expect(inventory.isDynamic('tag')).toBe(true)
  })

  it('runs no script when offline', async () => {
    const { inventory, problems } = await load({ 'list.sh': '#!/bin/sh\nexit 1' }, { source: 'list.sh', offline: true })
    expect([inventory.hosts(), problems]).toEqual([[], []])
  })

  it('leaves out, whole and with a warning, what it cannot read in a folder', async () => {
    const { inventory, problems } = await load(
      {
        'hosts/a': 'one',
        'hosts/b': 'half\nnot an inventory',
        'hosts/c.sh': '#!/bin/sh\necho no credentials >&2; exit 1',
        'hosts/ec2.py': '#!/usr/bin/env python\nimport boto',
        'hosts/ec2.ini': '[ec2]\nregions = all',
        'hosts/README.md': 'Some words',
        'hosts/group_vars/all.yml': 'a: 1',
      },
      {},
    )
    expect(inventory.hosts()).toEqual(['one'])
    expect(inventory.variablesOf('one').get('a')).toBe(1)
    expect(problems.map(({ severity, message }) => `${severity} ${message}`)).toEqual([
      expect.stringMatching(/^warning .*\/b is left out/),
      expect.stringMatching(/^warning .*no credentials/),
      expect.stringMatching(/^warning .*not executable/),
    ])
  })

  it('hands a plugin its configuration', async () => {
    const plugins = new Map([
      ['cloud', async (config, _file, inventory) => void inventory.addToGroup(config.get('host'), 'found')],
    ])
    const { inventory } = await load({ hosts: 'plugin: some.where.cloud\nhost: a' }, { plugins })
    expect(inventory.hostsOf('found')).toEqual(['a'])
  })

  it.each([
    ['[web servers]', /not a valid section/],
    ['[web:kids]', /not a valid section/],
    ['web user = me', /must be key=value/],
    ['ansible_user=me', /not the name of a host/],
    ['web[9:1]', /ends before it starts/],
    ['web[1:400][1:400]', /limit of 100,000/],
    ['web a="open', /cannot be split/],
    ['g', /inside it/],
  ])('points at %j', async (line, message) => {
    const { problems } = await load({ hosts: `${line === 'g' ? '[g:children]' : '[g]'}\n${line}` })
    expect(problems).toMatchObject([{ severity: 'error', message: expect.stringMatching(message), at: { line: 2 } }])
  })

  it('ends in a result or a positioned error on any INI text', () => {
    const pieces = fc.constantFrom(...'\n\n []:="\'#;\\(){},-', ':vars]', ':children]', '1', '09', 'a', '{{')
    const property = fc.property(
      fc.array(fc.oneof(pieces, pieces, fc.string({ maxLength: 2 })), { maxLength: 16 }),
      (parts) => {
        const error = thrownBy(() => parseIniInventory(parts.join(''), 'hosts', () => {}))
        return error === undefined || (error instanceof MusterError && error.at.line >= 1)
      },
    )
    fc.assert(property, { seed: 1, numRuns: 3000 })
  })
})

describe('patterns', async () => {
  const { inventory } = await load({ hosts: '[web]\nw[1:3]\n[db]\nd1\nfe80::1\n[prod]\nw1\nd1\n[empty]' })

  it.each([
    ['db:web', 'd1 fe80::1 w1 w2 w3'],
    ['!w1,&prod,all', 'd1'],
    ['!prod', 'w2 w3 fe80::1'],
    ['w[!1]', 'w2 w3'],
    ['p*', 'w1 d1'],
    ['[z-aw]1', 'w1'],
    ['~[wd]1$', 'w1 d1'],
    ['web[-1]', 'w3'],
    ['web[0:1]', 'w1 w2'],
    ['web[1:]', 'w2 w3'],
    ['fe80::1', 'fe80::1'],
    ['localhost', 'localhost'],
  ])('matches %s', (pattern, hosts) =>
    expect(inventory.match(pattern)).toEqual({ hosts: hosts.split(' '), unknown: [] }),
  )

  it('tells an empty group from a name that is nowhere', () => {
    expect(inventory.match(['empty', 'wbe'])).toEqual({ hosts: [], unknown: ['wbe'] })
  })

  it('reads a limit from a file', () => {
    expect(limitTerms(`w1,@${folder({ retry: 'w2\r\nw3\n' })}/retry`)).toEqual(['w1', 'w2', 'w3'])
  })

  it('finds no port in a bare IPv6 address', () => expect(splitAddress('fe80::1')).toEqual({ host: 'fe80::1' }))
})

describe('variables', () => {
  it('lays groups on by depth, priority and name, then files, then the host', async () => {
    const { shown } = await load(
      {
        'inventory/hosts': `[z]\nh e=host f=host\n[y]\nh\n[top:children]\nz\ny\n[top:vars]\na=top\nb=top
[z:vars]\nb=z\nc=z\n[y:vars]\nansible_group_priority=2\nc=y\nd=y`,
        'inventory/group_vars/all.yml': 'd: beside inventory',
        'group_vars/all/one.json': '{"d": "beside playbook", "e": "all"}',
        'inventory/host_vars/h': 'f: file',
      },
      { source: 'inventory/hosts' },
    )
    expect(shown('h')).toBe("{'a': 'top', 'b': 'z', 'c': 'y', 'd': 'beside playbook', 'e': 'host', 'f': 'file'}")
  })

  it('merges dictionaries under hash_behaviour = merge', async () => {
    const contents = { hosts: 'h d="{\'b\': 2}"', 'group_vars/all': 'd: {a: 1}' }
    expect((await load(contents, { hashBehaviour: 'merge' })).shown('h')).toBe("{'d': {'a': 1, 'b': 2}}")
  })

  it('keeps the implicit localhost out of all, even once it has joined a group', async () => {
    const { inventory, shown } = await load({ hosts: 'h', 'group_vars/local.yml': 'a: 1' })
    inventory.match('localhost')
    inventory.addToGroup('localhost', 'local')
    await inventory.refresh()
    expect([inventory.hosts(), inventory.hostsOf('local')]).toEqual([['h'], ['localhost']])
    expect(shown('127.0.0.1')).toBe("{'a': 1, 'ansible_connection': 'local'}")
  })
})

describe('changes during a run', () => {
  it('says whether each one changed anything, and shows it at once', async () => {
    const { inventory, shown } = await load({ hosts: '[site:vars]\nb=2' })
    const add = () => [
      inventory.addHost('n', new Map([['a', [1]]])),
      shown('n'),
      inventory.addToGroup('n', 'web'),
      shown('n'),
      inventory.addChild('site', 'web'),
    ]
    expect(add()).toEqual([true, "{'a': [1]}", true, "{'a': [1]}", true])
    expect(add()).toEqual([false, "{'b': 2, 'a': [1]}", false, "{'b': 2, 'a': [1]}", false])
  })

  it('keeps added hosts when a source that was missing is read', async () => {
    const { inventory, problems, root } = await load({})
    inventory.addHost('added')
    writeFileSync(join(root, 'hosts'), '[web]\nwritten')
    await inventory.refresh()
    expect(inventory.hosts()).toEqual(['added', 'written'])
    expect(problems).toMatchObject([{ severity: 'warning' }])
  })
})
