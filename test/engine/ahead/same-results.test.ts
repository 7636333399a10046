import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { canStartHosts } from '../../support/hosts.ts'
import { useHosts } from '../../support/use-hosts.ts'
import { playOf, sequence, setUp } from './sequences.ts'
import { runPlays } from './support.ts'

const SEQUENCES = Number(process.env.AHEAD_SEQUENCES ?? 30)
const SEED = Number(process.env.AHEAD_SEED ?? 1)

const FILES = `cd /srv/runs; find . -printf '%p %y %m %u %g %n %l\\n' | sort; find . -type f -exec sha1sum {} + | sort`
const DIFFERS_ANYWAY = new Set(['atime', 'mtime', 'ctime', 'inode', 'version', 'start', 'end', 'delta'])

/** An ending, without times, inodes and the names of drafts. */
const comparable = ({ task, host, outcome, result, differences }) =>
  JSON.stringify([task.at, host, outcome, result, differences], (key, value) =>
    DIFFERS_ANYWAY.has(key) ? undefined : value,
  ).replace(/\.muster[-.]\w+/g, '.muster')

describe.skipIf(!(await canStartHosts()))('looking ahead', () => {
  const fleet = useHosts(1)

  test(`changes no result and no file in ${SEQUENCES} random sequences of tasks`, {
    timeout: 60_000 + SEQUENCES * 3000,
  }, async () => {
    const plays = fc.sample(sequence, { seed: SEED, numRuns: SEQUENCES }).map(playOf)
    async function outcome(looksAhead: boolean) {
      await fleet.hosts[0].run(setUp(SEQUENCES))
      const files = { 'page.j2': '{{ chosen }} {{ last.changed }}\n' }
      const { endings } = await runPlays(fleet, plays, { files, looksAhead, flags: ['--diff'] })
      const inOrder = endings.toSorted((a, b) => a.task.id - b.task.id || a.host.localeCompare(b.host))
      return {
        outcomes: endings.map(({ outcome }) => outcome),
        endings: inOrder.map(comparable),
        files: await fleet.hosts[0].run(FILES),
      }
    }
    const [inTurn, ahead] = [await outcome(false), await outcome(true)]
    for (const kind of ['ok', 'changed', 'failed', 'skipped']) {
      expect(inTurn.outcomes.filter((each) => each === kind).length, kind).toBeGreaterThan(SEQUENCES)
    }
    const first = inTurn.endings.findIndex((ending, index) => ending !== ahead.endings[index])
    expect(ahead.endings[first]).toBe(inTurn.endings[first])
    expect(ahead.endings).toHaveLength(inTurn.endings.length)
    expect(ahead.files).toBe(inTurn.files)
    expect(ahead.files).not.toContain('.muster')
  })
})
