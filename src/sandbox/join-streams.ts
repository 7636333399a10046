import type { Duplex } from 'node:stream'

/** Carries bytes both ways until either side closes. */
export function joinStreams(one: Duplex, other: Duplex): void {
  for (const [from, to] of [
    [one, other],
    [other, one],
  ] as const) {
    from.on('error', () => to.destroy())
    from.on('close', () => to.end(() => to.destroy()))
    from.pipe(to)
  }
}
