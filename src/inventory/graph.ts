import { MusterError, type Position } from '../core/errors.ts'
import { asNumber, type Raw, type Value, type Variables } from '../core/value.ts'
import { equal } from '../python/text.ts'
import { copyKeyPositions } from '../yaml/positions.ts'
import type { Statement } from './statement.ts'

export const LOCAL_NAMES: ReadonlySet<string> = new Set(['localhost', '127.0.0.1', '::1'])
const PRIORITY = 'ansible_group_priority'

export interface Host {
  readonly name: string
  readonly source: string | undefined
  readonly variables: Map<string, Raw>
  readonly groups: Set<Group>
  /** Its variables from every layer, by play folder. */
  readonly merged: Map<string, Variables>
}

export interface Group {
  readonly name: string
  readonly variables: Map<string, Raw>
  readonly hosts: Set<Host>
  readonly children: Set<Group>
  readonly parents: Set<Group>
  priority: number
}

/** Hosts and groups as the sources gave them. What `all` and `ungrouped` hold besides is worked out when asked. */
export class Graph {
  readonly hosts = new Map<string, Host>()
  readonly groups = new Map<string, Group>()
  readonly all = this.#group('all')
  readonly ungrouped = this.#group('ungrouped')
  #implicit: Host | undefined
  readonly #members = new Map<Group, readonly string[]>()

  /** Says whether anything changed. */
  apply(statement: Statement, source?: string): boolean {
    const size = this.hosts.size + this.groups.size
    this.#members.clear()
    return this.#change(statement, source) || this.hosts.size + this.groups.size > size
  }

  copy(): Graph {
    const copy = new Graph()
    for (const { name, variables, source } of this.hosts.values()) copy.apply({ kind: 'host', name, variables }, source)
    for (const { name, variables, priority, hosts, children } of this.groups.values()) {
      copy.apply({ kind: 'group', name, variables })
      copy.#group(name).priority = priority
      for (const host of hosts) copy.apply({ kind: 'host', name: host.name, group: name })
      for (const child of children) copy.apply({ kind: 'child', name: child.name, parent: name })
    }
    return copy
  }

  #change(statement: Statement, source: string | undefined): boolean {
    const { name } = statement
    if (statement.kind === 'child') return this.#adopt(this.#group(statement.parent), this.#group(name), statement.at)
    if (statement.kind === 'group') return this.#setGroupVariables(this.#group(name), statement.variables)
    // Joining a group, as with group_by, leaves the implicit localhost implicit.
    const joining = statement.variables === undefined && statement.group !== 'all' && name === this.#implicit?.name
    const host = (joining ? this.#implicit : this.hosts.get(name)) ?? this.#addHost(name, source)
    const group = statement.group === undefined ? undefined : this.#group(statement.group)
    const joins = group !== undefined && !group.hosts.has(host)
    group?.hosts.add(host)
    if (group) host.groups.add(group)
    host.merged.clear()
    return assign(host.variables, statement.variables) || joins
  }

  #addHost(name: string, source: string | undefined): Host {
    const host = name === this.#implicit?.name ? this.#implicit : newHost(name, source)
    this.hosts.set(name, host)
    return host
  }

  #group(name: string): Group {
    const group = this.groups.get(name) ?? newGroup(name)
    this.groups.set(name, group)
    return group
  }

  #setGroupVariables(group: Group, variables: Variables = new Map()): boolean {
    if (variables.size === 0) return false
    group.priority = asNumber(variables.get(PRIORITY)) ?? group.priority
    this.#forgetMerged()
    const changed = assign(group.variables, variables)
    group.variables.delete(PRIORITY)
    return changed
  }

  #adopt(parent: Group, child: Group, at: Position | undefined): boolean {
    if (parent.children.has(child)) return false
    if (child === this.all || ancestry([parent]).has(child)) {
      throw new MusterError(`${child.name} cannot be a child of ${parent.name}, which is inside it`, { at })
    }
    parent.children.add(child)
    child.parents.add(parent)
    for (const group of descent(child)) for (const host of group.hosts) host.merged.clear()
    return true
  }

  #forgetMerged(): void {
    for (const host of this.hosts.values()) if (host.merged.size > 0) host.merged.clear()
    this.#implicit?.merged.clear()
  }

  /** All names for this machine lead to one host, which is made if the inventory has none. */
  find(name: string): Host | undefined {
    const host = this.hosts.get(name)
    if (host || !LOCAL_NAMES.has(name)) return host
    const listed = [...LOCAL_NAMES].map((local) => this.hosts.get(local)).find(Boolean)
    if (listed) return listed
    this.#implicit ??= { ...newHost(name, undefined), variables: new Map([['ansible_connection', 'local']]) }
    return this.#implicit
  }

  /** A group's own hosts, then its children's, a level at a time. */
  hostsOf(group: Group): readonly string[] {
    const known = this.#members.get(group)
    if (known) return known
    const topLevel = () => [...this.groups.values()].filter(({ parents }) => parents.size === 0)
    const groups =
      group === this.all ? descent(group, this.ungrouped, ...group.children, ...topLevel()) : descent(group)
    const hosts = [...groups].flatMap((each) =>
      each === this.ungrouped
        ? [...each.hosts, ...this.hosts.values()].filter((host) => this.#isUngrouped(host))
        : [...each.hosts],
    )
    const names = [...new Set(hosts)]
      .map(({ name }) => name)
      .filter((name) => group !== this.all || this.hosts.has(name))
    this.#members.set(group, names)
    return names
  }

  /** Every group that the host is in except `all`, in the order in which their variables are laid on. */
  groupsOf(host: Host): Group[] {
    if (this.#isUngrouped(host)) return [...ancestry([this.ungrouped])].filter((group) => group !== this.all)
    const depths = new Map<Group, number>([[this.all, 0]])
    const depth = (group: Group): number => {
      if (!depths.has(group)) depths.set(group, Math.max(0, ...[...group.parents].map(depth)) + 1)
      return depths.get(group) ?? 0
    }
    return [...ancestry(host.groups)]
      .filter((group) => group !== this.all && group !== this.ungrouped)
      .sort((a, b) => depth(a) - depth(b) || a.priority - b.priority || (a.name < b.name ? -1 : 1))
  }

  /** The group and all that hold it, but for `all`. */
  withAncestors(group: Group): Group[] {
    return [...ancestry([group])].filter((each) => each !== this.all)
  }

  #isUngrouped(host: Host): boolean {
    return (
      this.hosts.has(host.name) && [...host.groups].every((group) => group === this.all || group === this.ungrouped)
    )
  }
}

export function newHost(name: string, source: string | undefined): Host {
  return { name, source, variables: new Map(), groups: new Set(), merged: new Map() }
}

function newGroup(name: string): Group {
  return { name, variables: new Map(), hosts: new Set(), children: new Set(), parents: new Set(), priority: 1 }
}

// A Set's iterator also visits what is added while it runs, which makes these breadth-first walks.
function descent(...roots: Group[]): Set<Group> {
  const found = new Set(roots)
  for (const group of found) for (const child of group.children) found.add(child)
  return found
}

function ancestry(groups: Iterable<Group>): Set<Group> {
  const found = new Set(groups)
  for (const group of found) for (const parent of group.parents) found.add(parent)
  return found
}

function assign(target: Map<string, Raw>, variables: Variables | undefined): boolean {
  let changed = false
  for (const [name, value] of variables ?? []) {
    // A template equals only itself.
    changed ||= !target.has(name) || !equal(target.get(name) as Value, value as Value)
    target.set(name, value)
  }
  if (variables) copyKeyPositions(variables, target)
  return changed
}
