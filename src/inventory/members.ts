import { Graph } from './graph.ts'
import { type Matched, matchHosts } from './patterns.ts'

/** A host that no inventory lists, with all the groups that it is in. */
export interface Member {
  readonly name: string
  readonly groups: readonly string[]
}

/** Matches a pattern as if `add_host` had added these, in this order. */
export function matchMembers(members: readonly Member[], terms: readonly string[]): Matched {
  const graph = new Graph()
  for (const { name, groups } of members) {
    graph.apply({ kind: 'host', name, group: graph.hosts.has(name) ? undefined : 'all' })
    for (const group of groups) {
      graph.apply({ kind: 'group', name: group })
      graph.apply({ kind: 'host', name, group })
    }
  }
  return matchHosts(graph, terms)
}
