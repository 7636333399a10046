import { readFileSync } from 'node:fs'
import { describe, expect, test } from 'vitest'
import { parse } from 'yaml'
import { relayTo } from '../../connection/relay.ts'
import { SPIES } from '../../modules/host/tasks.ts'
import { ROOT } from '../../support/cli.ts'
import { canStartHosts } from '../../support/hosts.ts'
import { useHosts } from '../../support/use-hosts.ts'
import { playOn, runPlays } from './support.ts'

const benchmark = (name: string) => readFileSync(`${ROOT}/bench/playbooks/${name}`, 'utf8')
const twenty = (make: (index: number) => object) => Array.from({ length: 20 }, (_, index) => make(index))

/** Two logins differ by this much, as their greetings cross or not. It also covers a look that a stall has made stale. */
const LEEWAY = 3

describe.skipIf(!(await canStartHosts()))('round trips', () => {
  const fleet = useHosts(1, { setUp: SPIES })

  async function counted(play: object, setting = {}) {
    const relay = await relayTo(fleet.hosts[0])
    const { endings } = await runPlays(fleet, [play], { door: { address: '127.0.0.1', port: relay.port }, ...setting })
    return { trips: relay.roundTrips, changes: endings.filter(({ outcome }) => outcome === 'changed').length }
  }

  let login: number
  async function expectTrips(most: number, play: object, setting = {}) {
    login ??= (await counted(playOn('a', [{ ping: {} }]))).trips - 1
    const { trips, changes } = await counted(play, setting)
    expect(trips - login).toBeLessThanOrEqual(most + LEEWAY)
    return { trips: trips - login, changes }
  }

  test("the benchmark's 36 calls take 29 on a first run, and 7 on a second", async () => {
    const [play] = parse(benchmark('configure.yml'))
    const files = { 'site.conf.j2': benchmark('site.conf.j2') }
    expect((await expectTrips(29, play, { files })).changes).toBeGreaterThan(20)
    expect((await expectTrips(7, play, { files })).changes).toBe(0)
    expect((await counted(play, { files, looksAhead: false })).trips - login).toBeGreaterThan(16)
  })

  test('a change takes one, and tasks with nothing to do share one, across blocks and skipped commands', async () => {
    const tasks = twenty((index) => ({
      block: [
        { lineinfile: { path: `/srv/lines${index % 3}`, line: `line ${index}`, create: true } },
        { command: 'false', when: 'inventory_hostname == "nobody"' },
        { debug: { msg: '{{ 1 + 1 }}' } },
      ],
    }))
    expect((await expectTrips(21, playOn('a', tasks))).changes).toBe(20)
    expect((await expectTrips(1, playOn('a', tasks))).changes).toBe(0)
    await expectTrips(1, playOn('a', tasks), { flags: ['--check', '--diff'] })
  })

  test('consecutive stat tasks share one, and so do slurps', async () => {
    await expectTrips(
      1,
      playOn(
        'a',
        twenty((index) => ({ stat: { path: `/srv/${index}` }, register: `r${index}` })),
      ),
    )
    await expectTrips(
      1,
      playOn(
        'a',
        twenty((index) => ({ slurp: { src: `/etc/${'./'.repeat(index)}passwd` } })),
      ),
    )
  })

  test('looks that travel together start one program', async () => {
    const play = playOn(
      'a',
      twenty((index) => ({ copy: { dest: `/srv/copy${index}`, content: 'text', mode: '0644' } })),
      {
        environment: { PATH: '/spies' },
      },
    )
    const started = async () => {
      await fleet.hosts[0].run(': > /run/started')
      await runPlays(fleet, [play])
      return (await fleet.hosts[0].run('cat /run/started')).trim().split('\n')
    }
    expect(await started()).toEqual(twenty(() => ['stat', 'mv']).flat())
    expect(await started()).toEqual(['stat'])
  })
})
