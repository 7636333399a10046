import { describe, expect, it } from 'vitest'
import { sh } from '../../../src/connection/script.ts'
import { canStartHosts } from '../../support/hosts.ts'
import { SPIES, SPYING, useTasks } from './tasks.ts'

const owned = { owner: 'ubuntu', group: 'adm', mode: '0640' }

describe.skipIf(!(await canStartHosts()))('what a task costs', () => {
  const files = { 'a.j2': '{{ 1 + 1 }}', large: Buffer.alloc(200_000, 7), 'tree/a': 'a', 'tree/b/c': 'c' }
  const { fleet, tasks } = useTasks(`${SPIES}\nmkdir /srv/t; echo text > /srv/t/text`, files)

  it.each([
    ['file', { path: '/srv/t/a/b', state: 'directory', ...owned }, ['stat']],
    ['file', { path: '/srv/t/link', src: '/srv/t/a', state: 'link' }, ['stat', 'readlink']],
    ['file', { path: '/srv/t/text', ...owned }, ['stat']],
    ['copy', { dest: '/srv/t/copy', content: 'é\nx', ...owned }, ['stat']],
    ['copy', { dest: '/srv/t/large', src: 'large' }, ['stat', 'sha1sum']],
    ['template', { dest: '/srv/t/template', src: 'a.j2', backup: true, validate: 'test -s %s' }, ['stat']],
    ['lineinfile', { path: '/srv/t/new/lines', line: 'a', create: true, ...owned }, ['stat']],
    ['blockinfile', { path: '/srv/t/text', block: 'a' }, ['stat']],
    ['replace', { path: '/srv/t/text', regexp: 'text', replace: 'words' }, ['stat']],
    ['ini_file', { path: '/srv/t/ini', section: 's', option: 'o', value: 'v' }, ['stat']],
    ['file', { path: '/srv/t/copy', state: 'absent' }, []],
  ])('%s %j takes two round trips to change, and one when there is nothing to do', async (name, args, programs) => {
    expect(await tasks.run(name, args)).toMatchObject({ changed: true, trips: 2 })
    await fleet.hosts[0].run(': > /run/started')
    expect(await tasks.run(name, args, { environment: SPYING })).toMatchObject({ changed: false, trips: 1 })
    expect((await fleet.hosts[0].run('cat /run/started')).split('\n').filter(Boolean)).toEqual(programs)
  })

  it.each([
    ['copy', { dest: '/srv/t/tree', src: 'tree' }],
    ['file', { path: '/srv/t/tree', recurse: true, owner: 'ubuntu' }],
  ])('%s %j looks at a whole tree in one round trip', async (name, args) => {
    expect(await tasks.run(name, args)).toMatchObject({ changed: true })
    expect(await tasks.run(name, args)).toMatchObject({ changed: false, trips: 1 })
  })

  it.each([
    ['stat', { follow: true }, { stat: { exists: false } }],
    ['stat', {}, { stat: { islnk: true, lnk_source: '/srv/t/endless' } }],
    ['lineinfile', { line: 'a', state: 'absent' }, { changed: false }],
  ])('%s %j comes to an end on a link that leads into itself', async (name, args, result) => {
    await fleet.hosts[0].run('ln -sfn /srv/t/endless/inside /srv/t/endless')
    expect(await tasks.run(name, { path: '/srv/t/endless', ...args })).toMatchObject(result)
  })

  it('a failed precondition stands in for its script, as for a command that has made its file', async () => {
    const { stdout } = await tasks
      .context()
      .shell.run(sh`echo relayed`, { foreign: true, precondition: sh`echo stopped; exit 3` })
    expect(stdout.toString()).toBe('stopped\n')
    expect(await tasks.run('command', { cmd: 'false', creates: '/etc/passwd' })).toMatchObject({
      changed: false,
      rc: 0,
      trips: 1,
    })
  })

  it.each([
    ['command', { cmd: 'touch /srv/t/made', creates: '/srv/t/made', chdir: '/srv' }],
    ['shell', { cmd: 'cat', stdin: 'text' }],
    ['raw', { cmd: 'true' }],
    ['ping', {}],
    ['stat', { path: '/etc/passwd' }],
    ['slurp', { src: '/etc/passwd' }],
    ['find', { paths: ['/etc', '/srv'], age: '-1d' }],
  ])('%s %j takes one round trip', async (name, args) => {
    const result = await tasks.run(name, args)
    expect(result.failed).toBeFalsy()
    expect(result.trips).toBe(1)
  })
})
