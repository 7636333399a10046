import { MusterError } from '../../core/errors.ts'
import { didYouMean } from '../../core/nearest.ts'
import type { Raw, Variables } from '../../core/value.ts'
import { splitAddress } from '../../inventory/address.ts'
import { LOCAL_NAMES } from '../../inventory/graph.ts'
import type { Inventory } from '../../inventory/inventory.ts'
import { limitTerms } from '../../inventory/patterns.ts'
import { templatesIn } from '../templates.ts'
import { unlessRefused } from '../unless-refused.ts'
import { ANYTHING, known, type Source } from './sources.ts'

/** A host that a play may run on. */
export interface Host {
  readonly name: string
  /** The play does run on it. */
  readonly sure: boolean
}

export interface Selection {
  readonly mode: 'run' | 'up' | 'plan' | 'check'
  readonly inventory?: Inventory | undefined
  /** `--limit`. */
  readonly limit?: string | undefined
}

export interface Addition {
  /** None if only the run will know. */
  readonly names: readonly string[] | undefined
  readonly groups: readonly string[] | undefined
  readonly variables: Variables | undefined
  readonly sure: boolean
}

/** No real host has a space in its name. */
const isUnnamed = (name: string) => name.includes(' ')

/** Whether a host may be one of these, whose names are all known. */
export function mayBeAmong(name: string, others: ReadonlySet<string>): boolean {
  if (others.has(name) || isUnnamed(name)) return true
  return LOCAL_NAMES.has(name) && [...LOCAL_NAMES].some((local) => others.has(local))
}

/** The inventory as the plays so far will have left it. */
export class ExpectedHosts {
  readonly #selection: Selection
  #inventory: Inventory | undefined
  /** There may be hosts, groups and variables besides those that are known. */
  #open: boolean
  /** Hosts that may not have been added, or not with these variables. */
  readonly #doubtful = new Set<string>()
  /** The hosts that were added under unknown names. Each may be one that was there already. */
  readonly #unnamed: string[] = []
  readonly #added = new Set<string>()
  /** A task so far may have added hosts or groups. */
  #changed = false
  #strangers = 0

  constructor(selection: Selection) {
    this.#selection = selection
    this.#inventory = selection.inventory
    this.#open = selection.inventory?.partial ?? true
  }

  /** After `group_by` or `refresh_inventory`, or tasks that can't be seen. */
  loseTrack(): void {
    this.#open = true
    this.#changed = true
  }

  add({ names, groups, variables, sure }: Addition): void {
    this.#changed = true
    if (!groups || !variables) this.loseTrack()
    if (this.#inventory === this.#selection.inventory) this.#inventory = this.#inventory?.copy()
    const added = names?.map((name) => splitAddress(name).host) ?? [`host ${this.#unnamed.length + 1}`]
    if (!names) this.#unnamed.push(...added)
    for (const group of groups ?? []) this.#inventory?.addGroup(group)
    for (const name of added) {
      this.#inventory?.addHost(name, variables)
      for (const group of groups ?? []) this.#inventory?.addToGroup(name, group)
      this.#added.add(name)
      if (!sure) this.#doubtful.add(name)
    }
  }

  wasAdded(name: string): boolean {
    return this.#added.has(name)
  }

  /** The hosts of a play, and whether there can be no others. */
  select(patterns: readonly string[] | undefined): { hosts: Host[]; complete: boolean } {
    const { mode, limit, inventory: given } = this.#selection
    const inventory = this.#inventory
    const matched = patterns && unlessRefused(() => inventory?.match(patterns).hosts)
    const allowed = limit && new Set(unlessRefused(() => inventory?.match(limitTerms(limit)).hosts))
    const isAllowed = (name: string) => !allowed || allowed.has(name) || (mode !== 'run' && LOCAL_NAMES.has(name))
    // What is taken away from a group, or picked from it by position, depends on all its members.
    const narrowed = /[![]/.test(`${patterns} ${limit}`) && (this.#open || this.#unnamed.length > 0)
    const hosts = (matched ?? [])
      .filter(isAllowed)
      .map((name) => ({ name, sure: !narrowed && !this.#doubtful.has(name) }))
    const complete = matched !== undefined && !this.#open && this.#unnamed.length === 0
    if (hosts.length > 0) return { hosts, complete }
    // `muster check` may be given no inventory, or may have left it out. It then judges a play as if it had a host.
    const blind = mode === 'check' && !limit && (!given || given.partial || given.hosts().length === 0)
    return { hosts: [{ name: this.stranger(), sure: blind && !this.#changed }], complete: false }
  }

  /** The names in these patterns that are sure to be no host and no group, each with the nearest that is. */
  unknownIn(patterns: readonly string[]): { name: string; hint: string }[] {
    const inventory = this.#inventory
    if (!inventory || this.#open || this.#unnamed.length > 0) return []
    const unknown = unlessRefused(() => inventory.match(patterns).unknown) ?? []
    // Only the first hosts of a large group are followed.
    const mayBeNumbered = (name: string) => this.#added.has(name.replace(/-\d+$/, '-1'))
    return unknown
      .filter((name) => /^[\w.-]+$/.test(name) && !mayBeNumbered(name))
      .map((name) => ({
        name,
        hint:
          didYouMean(name, [...inventory.groupNames(), ...inventory.hosts()]) ??
          `The groups are: ${inventory.groupNames().join(', ')}.`,
      }))
  }

  /** A name for a host of which nothing is known. */
  stranger(): string {
    return `stranger ${++this.#strangers}`
  }

  /** A host's variables from the inventory, weakest first, or why they can't be read. */
  layersOf(name: string, playFolder: string): Variables[] | MusterError {
    try {
      return this.#inventory?.layersOf(name, playFolder) ?? []
    } catch (error) {
      if (error instanceof MusterError) return error
      throw error
    }
  }

  /** The same for hosts that differ only in plain values, such as their addresses. */
  likeness(name: string, playFolder: string): string {
    const layers = this.layersOf(name, playFolder)
    if (layers instanceof MusterError) return name
    const spelt = ([variable, value]: [string, Raw]) =>
      /^ansible_(?:connection|become|su)|_user$/.test(variable) && typeof value !== 'object'
        ? [variable, String(value)]
        : [variable, ...templatesIn(value).map(({ text }) => text)]
    return JSON.stringify(layers.map((layer) => [...layer].map(spelt)))
  }

  sourcesOf(name: string, playFolder: string): Source[] {
    const readable = (host: string) => [this.layersOf(host, playFolder)].find((layers) => Array.isArray(layers))
    const layers = readable(name)
    const unnamed = this.#unnamed.includes(name)
    const mayDiffer = unnamed ? this.#inventory?.hasHostVars(playFolder) : isUnnamed(name)
    if (!layers || mayDiffer || this.#open || this.#doubtful.has(name)) return [ANYTHING, ...known(layers ?? [])]
    if (unnamed || LOCAL_NAMES.has(name)) return known(layers)
    const added = this.#unnamed.flatMap((other) => readable(other) ?? []).filter((layer) => !layers.includes(layer))
    return [{ maySet: (variable) => added.some((layer) => layer.has(variable)) }, ...known(layers)]
  }
}

export const textsOf = (raw: Raw | undefined): string[] | undefined => {
  const items = [raw].flat()
  return items.every((item) => typeof item === 'string') ? items : undefined
}
