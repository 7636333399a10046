/**
 * The words beside a secret that went into what was derived from it. Each derivation has those of its sources too.
 * Along a chain of them, copies would grow with its square, so the words are numbered and each link sees the first so many.
 */
export class PlainWords {
  readonly size: number
  readonly #numbers: Map<string, number>
  readonly #seen: number
  /** Has the rest of the words, where a chain forks. */
  readonly #fork: PlainWords | undefined

  private constructor(numbers: Map<string, number>, fork: PlainWords | undefined) {
    this.#numbers = numbers
    this.#seen = numbers.size
    this.#fork = fork
    this.size = numbers.size + (fork?.size ?? 0)
  }

  static of(words: readonly string[], sources: Iterable<PlainWords | undefined>): PlainWords {
    const known = [...new Set(sources)].filter((source) => source !== undefined)
    const [largest = new PlainWords(new Map(), undefined), ...others] = known.sort((a, b) => b.size - a.size)
    const all = new Set([...words, ...others.flatMap((other) => other.#words())])
    return largest.#with([...all].filter((word) => !largest.has(word)))
  }

  has(word: string): boolean {
    for (let link: PlainWords | undefined = this; link; link = link.#fork) {
      if ((link.#numbers.get(word) ?? link.#seen) < link.#seen) return true
    }
    return false
  }

  #words(): string[] {
    const parts: string[][] = []
    for (let link: PlainWords | undefined = this; link; link = link.#fork) {
      parts.push([...link.#numbers.keys()].slice(0, link.#seen))
    }
    return parts.flat()
  }

  #with(added: readonly string[]): PlainWords {
    if (added.length === 0) return this
    const isLast = this.#seen === this.#numbers.size
    const numbers = isLast ? this.#numbers : new Map<string, number>()
    for (const word of added) numbers.set(word, numbers.size)
    return new PlainWords(numbers, isLast ? this.#fork : this)
  }
}
