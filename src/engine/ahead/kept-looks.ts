import { effectsSoFar } from '../../computing/guess.ts'
import type { Shell } from '../../connection/connection.ts'
import type { Look, LookKind, Writes } from '../../modules/sdk/looks.ts'

interface Kept {
  /** `undefined` if the look must be taken alone. */
  readonly answer: Promise<unknown>
  /** The change log's count, and that of templates' effects, when it was sent. */
  readonly changes: number
  readonly effects: number
  answeredAt?: number
  names?: readonly string[] | undefined
  used?: boolean
}

/** Looks by their keys. */
export type Asked = ReadonlyMap<string, Look>

/** The looks that were taken at one host, as one user, and that no change has touched since. */
export class KeptLooks {
  /** How many were dropped before any task had used them. */
  wasted = 0
  readonly #kept = new Map<string, Kept>()
  readonly #freshMs: number

  constructor(freshMs: number) {
    this.#freshMs = freshMs
  }

  has(key: string): boolean {
    const kept = this.#kept.get(key)
    return kept !== undefined && !this.#isStale(kept)
  }

  use(key: string, { once }: { once: boolean }): Promise<unknown> | undefined {
    const kept = this.#kept.get(key)
    if (kept) kept.used = true
    if (once) this.#kept.delete(key)
    return kept?.answer
  }

  /** Resolves once all are in, and never rejects. A look fails only the task that uses it. */
  async send(shell: Shell, looks: Asked, changes: number): Promise<void> {
    this.#drop((kept) => this.#isStale(kept))
    const byKind = new Map<LookKind, [string, unknown][]>()
    for (const [key, { kind, question }] of looks) byKind.set(kind, [...(byKind.get(kind) ?? []), [key, question]])
    const answers = [...byKind].flatMap(([kind, asked]) => {
      const all = kind.takeAhead(
        shell,
        asked.map(([, question]) => question),
      )
      return asked.map(([key], index) => this.#keep(key, kind, all, index, changes))
    })
    await Promise.allSettled(answers)
  }

  #keep(key: string, kind: LookKind, all: Promise<readonly unknown[]>, index: number, changes: number) {
    const arrived = ({ [index]: found }: readonly unknown[]) => {
      kept.answeredAt = performance.now()
      kept.names = found === undefined ? undefined : kind.namesOf?.(found)
      return found
    }
    const failed = (error: unknown) => {
      if (this.#kept.get(key) === kept) this.#kept.delete(key)
      throw error
    }
    const kept: Kept = { answer: all.then(arrived, failed), changes, effects: effectsSoFar() }
    this.#kept.set(key, kept)
    return kept.answer
  }

  forget(writes: Writes): void {
    this.#drop(({ names }) => writes === 'anything' || !names || names.some((name) => writes.has(name)))
  }

  forgetAltered(isAltered: (names: readonly string[] | undefined, since: number) => boolean): void {
    this.#drop(({ names, changes }) => isAltered(names, changes))
  }

  #isStale({ answeredAt, effects }: Kept): boolean {
    return effects !== effectsSoFar() || (answeredAt !== undefined && performance.now() - answeredAt > this.#freshMs)
  }

  #drop(test: (kept: Kept) => boolean): void {
    for (const [key, kept] of this.#kept) {
      if (!test(kept)) continue
      this.#kept.delete(key)
      if (!kept.used) this.wasted++
    }
  }
}
