import type { Writes } from '../../modules/sdk/looks.ts'

/** The last change under a name, and the last one that another host made. */
interface Latest {
  readonly host: string | undefined
  readonly at: number
  readonly anothersAt: number
}

const EVERY_CHANGE = Symbol()
const UNKNOWN_CHANGE = Symbol()

/**
 * The changes that a play has made so far. Nothing tells for sure that two hosts are not one machine, or that they
 * share no file system, so one host's change counts for all the others.
 */
export class ChangeLog {
  /** How many have ended. */
  now = 0
  readonly #latest = new Map<string | symbol, Latest>()

  /** `host` has dropped its own looks already. Without one, the change counts for every host. */
  note(writes: Writes, host?: string): void {
    const at = ++this.now
    for (const name of [EVERY_CHANGE, ...(writes === 'anything' ? [UNKNOWN_CHANGE] : writes)]) {
      const last = this.#latest.get(name)
      this.#latest.set(name, { host, at, anothersAt: (last?.host === host ? last?.anothersAt : last?.at) ?? 0 })
    }
  }

  /** Whether a change that was not the host's own may have altered, since then, a look that rests on these names. */
  hasAltered(host: string, names: readonly string[] | undefined, since: number): boolean {
    const changed = (name: string | symbol) => {
      const last = this.#latest.get(name)
      return last !== undefined && (last.host === host ? last.anothersAt : last.at) > since
    }
    return changed(EVERY_CHANGE) && (!names || changed(UNKNOWN_CHANGE) || names.some(changed))
  }
}
