import { join } from 'node:path'
import { firstBytes, isFolder } from '../core/disk.ts'
import { MusterError, type Problem, problemOf } from '../core/errors.ts'
import type { RawDict, Variables } from '../core/value.ts'
import type { Files } from '../yaml/files.ts'
import { valuePosition } from '../yaml/positions.ts'
import { Graph, type Group, LOCAL_NAMES, newHost } from './graph.ts'
import { type LayerFinder, layerFinder, layersIn } from './layers.ts'
import { combineLayers } from './merge.ts'
import { type Matched, matchHosts } from './patterns.ts'
import { folderOf, readSource, type Source, sourcesOf } from './sources.ts'
import type { Statement } from './statement.ts'

export type InventoryPlugin = (config: RawDict, file: string, inventory: Inventory) => Promise<void>

export interface InventoryOptions {
  readonly sources: readonly string[]
  readonly files: Files
  readonly playbookFolder: string
  readonly report: (problem: Problem) => void
  /** By the name in a YAML file's `plugin:`, with or without its collection. */
  readonly plugins?: ReadonlyMap<string, InventoryPlugin> | undefined
  /** Leave out scripts and plugins, which may call an API. */
  readonly offline?: boolean | undefined
  readonly hashBehaviour?: 'replace' | 'merge' | undefined
}

export async function loadInventory(options: InventoryOptions): Promise<Inventory> {
  const inventory = new Inventory(options)
  await inventory.refresh()
  return inventory
}

export class Inventory {
  readonly #options: InventoryOptions
  #graph = new Graph()
  #findLayers: LayerFinder
  #folders: string[] = []
  /** What plays have added, to be said again after a refresh. */
  readonly #added: Statement[] = []
  #reading: Source | undefined
  readonly #dynamicNames = new Set<string>()
  /** A source was left out as `offline`, so there may be more hosts and variables. */
  partial = false

  constructor(options: InventoryOptions) {
    this.#options = options
    this.#findLayers = layerFinder(options.files)
  }

  /** One to try changes on. It reads `group_vars` and `host_vars` for itself, since a run may yet write them. */
  copy(): Inventory {
    const copy = new Inventory(this.#options)
    copy.#graph = this.#graph.copy()
    copy.#folders = this.#folders
    return copy
  }

  hasHostVars(playFolder: string): boolean {
    return [...this.#folders, playFolder].some((folder) => isFolder(join(folder, 'host_vars')))
  }

  match(pattern: string | readonly string[]): Matched {
    return matchHosts(this.#graph, pattern)
  }

  hosts(): readonly string[] {
    return this.#graph.hostsOf(this.#graph.all)
  }

  has(host: string): boolean {
    return this.#graph.hosts.has(host) || LOCAL_NAMES.has(host)
  }

  /** A name for the controller that no inventory lists. */
  isImplicit(host: string): boolean {
    return LOCAL_NAMES.has(host) && !this.#graph.hosts.has(this.#graph.find(host)?.name ?? host)
  }

  groupNames(): readonly string[] {
    return [...this.#graph.groups.keys()]
  }

  hostsOf(name: string): readonly string[] | undefined {
    const group = this.#graph.groups.get(name)
    return group && this.#graph.hostsOf(group)
  }

  /** Its own hosts, and the groups right below it. All hosts of `all` are in one of those. */
  groupAsGiven(name: string): { hosts: readonly string[]; children: readonly string[] } {
    const { all, ungrouped, groups } = this.#graph
    const group = groups.get(name) ?? ungrouped
    const isTop = (each: Group) => each !== all && (each.parents.size === 0 || each.parents.has(all))
    const own = group === ungrouped ? this.#graph.hostsOf(group) : [...group.hosts].map((host) => host.name)
    const children = group === all ? [...groups.values()].filter(isTop) : [...group.children]
    return { hosts: group === all ? [] : own, children: children.map((each) => each.name) }
  }

  /** Without those of the groups above it. */
  variablesOfGroup(name: string): Variables {
    const { files, playbookFolder, hashBehaviour = 'replace' } = this.#options
    const inFiles = [...this.#folders, playbookFolder].flatMap((folder) =>
      layersIn(files, join(folder, 'group_vars'), name),
    )
    return combineLayers([this.#graph.groups.get(name)?.variables ?? new Map(), ...inFiles], hashBehaviour)
  }

  /** `group_names`. */
  groupsOf(name: string): readonly string[] {
    const host = this.#graph.find(name)
    return (host ? this.#graph.groupsOf(host) : []).map((group) => group.name).sort()
  }

  /** What `group_names` would be for a host of this group alone. */
  withAncestors(name: string): readonly string[] {
    const group = this.#graph.groups.get(name)
    return group ? this.#graph.withAncestors(group).map((each) => each.name) : [name]
  }

  /** `inventory_file`. */
  sourceOf(host: string): string | undefined {
    return this.#graph.hosts.get(host)?.source
  }

  /** A name that is not in the inventory, such as an address to delegate to, has the variables of `all`. */
  variablesOf(name: string, playFolder = this.#options.playbookFolder): Variables {
    const host = this.#graph.find(name)
    const variables =
      host?.merged.get(playFolder) ??
      combineLayers(this.layersOf(name, playFolder), this.#options.hashBehaviour ?? 'replace')
    host?.merged.set(playFolder, variables)
    return variables
  }

  /** Those that were given with the host itself, by its source or by `add_host`. */
  ownVariablesOf(name: string): Variables {
    return this.#graph.hosts.get(name)?.variables ?? new Map()
  }

  /** The parts of `variablesOf`, weakest first. */
  layersOf(name: string, playFolder: string): Variables[] {
    return this.#findLayers(this.#graph.find(name) ?? newHost(name, undefined), this.#graph, [
      ...this.#folders,
      playFolder,
    ])
  }

  /** Whether a script, a plugin or a play has ever set a variable of this name, which may then hold an API's text. */
  isDynamic(variable: string): boolean {
    return this.#dynamicNames.has(variable)
  }

  addHost(name: string, variables?: Variables): boolean {
    // As in Ansible, a host that a play adds comes before all others.
    const group = this.#reading || this.#graph.hosts.has(name) ? undefined : 'all'
    return this.#say({ kind: 'host', name, group, variables })
  }

  addGroup(name: string, variables?: Variables): boolean {
    return this.#say({ kind: 'group', name, variables })
  }

  addToGroup(host: string, group: string): boolean {
    return this.#say({ kind: 'host', name: host, group })
  }

  addChild(parent: string, child: string): boolean {
    return this.#say({ kind: 'child', name: child, parent })
  }

  /** Reads every source again. Hosts and groups that plays have added stay. */
  async refresh(): Promise<void> {
    const { sources, files } = this.#options
    const wasImplicit = [...LOCAL_NAMES].filter((name) => !this.#graph.hosts.has(name))
    this.#graph = new Graph()
    this.#findLayers = layerFinder(files)
    this.#folders = sources.flatMap((source) => folderOf(source) ?? [])
    for (const source of sources.flatMap((given) => sourcesOf(given))) await this.#read(source)
    for (const statement of this.#added) {
      if (statement.kind === 'host' && wasImplicit.includes(statement.name)) this.#graph.find(statement.name)
      this.#graph.apply(statement)
    }
  }

  #say(statement: Statement): boolean {
    if (statement.kind !== 'child') for (const name of statement.variables?.keys() ?? []) this.#dynamicNames.add(name)
    const changed = this.#graph.apply(statement, this.#reading?.path)
    if (!this.#reading) this.#added.push(statement)
    return changed
  }

  async #read(source: Source): Promise<void> {
    const { files, report, offline } = this.#options
    if (offline && source.kind === 'script') {
      this.partial = true
      return
    }
    this.#reading = source
    try {
      const content = await readSource(source, files, report)
      if (content instanceof Map) await this.#runPlugin(content, source.path)
      else if (source.kind === 'script') for (const statement of content) this.#say(statement)
      else for (const statement of content) this.#graph.apply(statement, source.path)
    } catch (error) {
      if (!(error instanceof MusterError)) throw error
      report(unreadable(source, error))
    } finally {
      this.#reading = undefined
    }
  }

  async #runPlugin(config: RawDict, file: string): Promise<void> {
    const { plugins } = this.#options
    const name = String(config.get('plugin'))
    const plugin = plugins?.get(name) ?? plugins?.get(name.replace(/^.*\./, ''))
    if (plugin && this.#options.offline) this.partial = true
    if (plugin) return this.#options.offline ? undefined : plugin(config, file, this)
    throw new MusterError(`muster has no inventory plugin "${name}"`, {
      at: valuePosition(config, 'plugin'),
      hint: 'Give the output of "ansible-inventory --list --yaml" as the inventory instead.',
    })
  }
}

/** A mistake in a file that was named stops the run. A provisioning play often needs none of the other sources. */
function unreadable({ kind, path, incidental }: Source, error: MusterError): Problem {
  const unmarked = kind === 'file' && firstBytes(path, 2).toString() === '#!'
  if ((kind === 'file' || kind === 'list') && !incidental && !unmarked) return problemOf(error)
  const cause = unmarked ? new MusterError('it is not executable', { hint: `Run: chmod +x ${path}` }) : error
  return { ...problemOf(cause, 'warning'), message: `the inventory ${path} is left out: ${cause.message}` }
}
