export interface Match<Entry> {
  readonly start: number
  readonly end: number
  readonly entry: Entry
}

interface Branch<Entry> {
  label: string
  /** Of the texts that end here, the newest first. */
  entries: Entry[]
  next: Map<number, Branch<Entry>> | undefined
}

export const SHORTEST_INDEXED = 4
/** How far from its end a match is searched for the start of another. Unbounded, "aaaa…" would cost its square. */
const LONGEST_OVERLAP = 64

const openingAt = (text: string, at: number) =>
  (text.charCodeAt(at) * 4099 +
    text.charCodeAt(at + 1) * 521 +
    text.charCodeAt(at + 2) * 37 +
    text.charCodeAt(at + 3)) &
  0xffff

function sharedLength(label: string, text: string, at: number): number {
  let length = 0
  while (length < label.length && label.charCodeAt(length) === text.charCodeAt(at + length)) length++
  return length
}

// The last character rules out most near misses of a long label at once.
const standsAt = (label: string, text: string, at: number) =>
  text[at + label.length - 1] === label.at(-1) && text.startsWith(label, at)

/**
 * Finds any of a growing set of texts, at a cost that does not depend on how many there are: a radix tree.
 * A regular expression would be compiled anew for each addition, and has a limit on its size.
 */
export class TextIndex<Entry> {
  readonly #root: Branch<Entry> = { label: '', entries: [], next: undefined }
  /** Marks the hashes of the texts' first characters, so that most places in a search cost one look. */
  readonly #openings = new Uint8Array(0x10000)

  get isEmpty(): boolean {
    return this.#root.next === undefined
  }

  /** The list of what is filed under `text`, to be added to. The text has at least SHORTEST_INDEXED characters. */
  entriesOf(text: string): Entry[] {
    this.#openings[openingAt(text, 0)] = 1
    let branch = this.#root
    for (let at = 0; at < text.length; at += branch.label.length) {
      branch.next ??= new Map()
      const child = branch.next.get(text.charCodeAt(at)) ?? { label: text.slice(at), entries: [], next: undefined }
      branch.next.set(text.charCodeAt(at), child)
      const shared = sharedLength(child.label, text, at)
      if (shared < child.label.length) {
        const rest = { ...child, label: child.label.slice(shared) }
        child.label = child.label.slice(0, shared)
        child.entries = []
        child.next = new Map([[rest.label.charCodeAt(0), rest]])
      }
      branch = child
    }
    return branch.entries
  }

  /** The longest accepted matches, in order. They may overlap, but none lies within another. */
  find(text: string, accepts: (match: Match<Entry>) => boolean): Match<Entry>[] {
    const matches: Match<Entry>[] = []
    if (this.isEmpty) return matches
    const openings = this.#openings
    let reached = 0
    for (let at = 0; at <= text.length - SHORTEST_INDEXED; at++) {
      const match = openings[openingAt(text, at)] ? this.#longestAt(text, at, accepts) : undefined
      if (!match || match.end <= reached) continue
      matches.push(match)
      reached = match.end
      at = Math.max(at, reached - LONGEST_OVERLAP)
    }
    return matches
  }

  /** The first place from which the rest of the text is the start of a longer one that is filed, or else its end. */
  unfinishedFrom(text: string): number {
    for (let at = this.isEmpty ? text.length : 0; at < text.length; at++) {
      const mayOpen = at > text.length - SHORTEST_INDEXED || this.#openings[openingAt(text, at)]
      if (mayOpen && this.#goesOn(text, at)) return at
    }
    return text.length
  }

  #goesOn(text: string, start: number): boolean {
    let at = start
    for (
      let branch = this.#root.next?.get(text.charCodeAt(at));
      branch;
      branch = branch.next?.get(text.charCodeAt(at))
    ) {
      const shared = sharedLength(branch.label, text, at)
      at += shared
      if (at === text.length) return shared < branch.label.length || branch.next !== undefined
      if (shared < branch.label.length) return false
    }
    return false
  }

  #longestAt(text: string, start: number, accepts: (match: Match<Entry>) => boolean): Match<Entry> | undefined {
    let longest: Match<Entry> | undefined
    let end = start
    let branch = this.#root.next?.get(text.charCodeAt(end))
    while (branch && standsAt(branch.label, text, end)) {
      end += branch.label.length
      longest = branch.entries.map((entry) => ({ start, end, entry })).find(accepts) ?? longest
      branch = branch.next?.get(text.charCodeAt(end))
    }
    return longest
  }
}
