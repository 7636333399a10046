import { rowsOf, wordsOf } from '../../shared/program-output.ts'

export interface InstalledSnap {
  /** The channel, as in `latest/stable`; `-` for a snap from a file. */
  readonly tracking: string
  readonly enabled: boolean
}

/** Reads `snap list`, whose columns are the name, version, revision, channel, publisher and notes. */
export function parseSnapList(text: string): Map<string, InstalledSnap> {
  const rows = rowsOf(text).slice(1).map(wordsOf)
  return new Map(
    rows.map(([name = '', , , tracking = '-', , notes = '']) => [
      name,
      { tracking, enabled: !notes.split(',').includes('disabled') },
    ]),
  )
}

const RISKS = ['stable', 'candidate', 'beta', 'edge']

/** A channel is `track/risk/branch`, of which any part may be left out. */
function partsOf(channel: string) {
  const parts = channel.split('/')
  const [track, risk = 'stable', branch] = RISKS.includes(parts[0] ?? '') ? [undefined, ...parts] : parts
  return { track, risk, branch }
}

/** Given no track, snap stays on the one that it has, so then any track will do. */
export function isTracking(tracking: string, channel: string): boolean {
  const [present, wanted] = [partsOf(tracking), partsOf(channel)]
  const isOnTrack = wanted.track === undefined || wanted.track === (present.track ?? 'latest')
  return tracking !== '-' && isOnTrack && present.risk === wanted.risk && present.branch === wanted.branch
}
