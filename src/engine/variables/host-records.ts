import { type Counters, noCounts } from '../../core/events.ts'
import type { Dict, Raw, Value } from '../../core/value.ts'

/** What a run has learnt about one host. It lasts from play to play. */
export class HostRecord {
  /** From `set_fact` and `register`. */
  readonly set = new Map<string, Raw>()
  /** From `include_vars`. */
  readonly included = new Map<string, Raw>()
  /** Under the names that modules gave them. */
  readonly facts = new Map<string, Value>()
  factsGathered = false
  /** `stopped` means that another host's failure took this one out of the run. */
  trouble: 'failed' | 'stopped' | 'unreachable' | undefined
  hasFailed = false
  /** Under `plan`: a task was passed over, so what follows may rest on a result that does not exist. */
  uncertain = false
  /** Under `plan`, the paths that earlier tasks would have written. */
  readonly unwritten = new Set<string>()
  /** Under `plan`: it is an instance that `up` has yet to launch. */
  notLaunched = false
  #namespaced: Dict | undefined

  addFacts(facts: Dict): void {
    for (const [name, value] of facts) {
      if (typeof name === 'string' && !STEERS_CONNECTION.test(name)) this.facts.set(name, value)
    }
    this.#namespaced = undefined
  }

  clearFacts(): void {
    this.facts.clear()
    this.factsGathered = false
    this.#namespaced = undefined
  }

  /** The value of `ansible_facts`. */
  get namespacedFacts(): Dict {
    this.#namespaced ??= new Map(
      [...this.facts].map(([name, value]) => [name.replace(/^ansible_(?!local$)/, ''), value]),
    )
    return this.#namespaced
  }
}

// Facts come from the host, which must have no say in how it is reached.
const STEERS_CONNECTION =
  /^ansible_(connection|host|port|user|password|private_key_file|become.*|su(do)?(_.*)?|ssh_(?!host_key_).*|.*_interpreter)$/

export class HostRecords {
  readonly #records = new Map<string, HostRecord>()
  /** Only hosts on which a task has ended appear in the recap. */
  readonly counters = new Map<string, Counters>()

  of(host: string): HostRecord {
    const record = this.#records.get(host) ?? new HostRecord()
    this.#records.set(host, record)
    return record
  }

  count(host: string, ...names: (keyof Counters)[]): void {
    const counters = this.counters.get(host) ?? noCounts()
    for (const name of names) counters[name] += 1
    this.counters.set(host, counters)
  }

  where(test: (record: HostRecord) => boolean): string[] {
    return [...this.#records].filter(([, record]) => test(record)).map(([host]) => host)
  }
}
