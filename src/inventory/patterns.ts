import { isIPv6 } from 'node:net'
import { readBytes } from '../core/disk.ts'
import { hasWildcard, wildcard } from '../python/fnmatch.ts'
import { compileRegex } from '../python/regex.ts'
import { decodeKeepingBytes } from '../python/surrogate-escape.ts'
import type { Graph } from './graph.ts'

export interface Matched {
  readonly hosts: string[]
  /** The terms that named no host and no group. */
  readonly unknown: string[]
}

/** Unions come first, then intersections (`&`), then exclusions (`!`), wherever they were written. */
export function matchHosts(graph: Graph, pattern: string | readonly string[]): Matched {
  const terms = [pattern].flat().flatMap(termsOf)
  const unknown: string[] = []
  const named = (term: string) => {
    const hosts = subscripted(graph, term)
    if (!hosts) unknown.push(term)
    return hosts ?? []
  }
  const marked = (mark: string) => terms.flatMap((term) => (term.startsWith(mark) ? new Set(named(term.slice(1))) : []))
  const unions = terms.filter((term) => !/^[&!]/.test(term))
  const united = (unions.length === 0 && terms.length > 0 ? ['all'] : unions).flatMap((term) =>
    graph.hosts.has(term) ? term : named(term),
  )
  const [required, excluded] = [marked('&'), marked('!')]
  const hosts = [...new Set(united)].filter(
    (host) => required.every((set) => set.has(host)) && !excluded.some((set) => set.has(host)),
  )
  return { hosts, unknown }
}

/** The terms of `--limit`, in which `@FILE` stands for the lines of that file. */
export function limitTerms(limit: string): string[] {
  return termsOf(limit).flatMap((term) =>
    term.startsWith('@')
      ? decodeKeepingBytes(readBytes(term.slice(1)), term.slice(1))
          .split(/\s+/)
          .filter(Boolean)
      : term,
  )
}

function termsOf(pattern: string): string[] {
  return pattern.split(',').flatMap((written) => {
    const part = written.trim()
    // The first `isIPv6` compiles a large regular expression, which most runs can do without.
    return part.includes(':') && isIPv6(part.replace(/^[&!]/, ''))
      ? part
      : (part.match(/(?:[^\s:[\]]|\[[^\]]*\])+/g) ?? [])
  })
}

/** `web[0]`, `web[-1]`, `web[1:]`; a slice includes its end. */
function subscripted(graph: Graph, term: string): readonly string[] | undefined {
  const [, name, index, from, to] = /^([^~].*)\[(?:(-?\d+)|(\d*)[:-](\d*))\]$/.exec(term) ?? []
  if (name === undefined) return enumerate(graph, term)
  const hosts = enumerate(graph, name)
  if (index === undefined) return hosts?.slice(Number(from), to ? Number(to) + 1 : undefined)
  const host = hosts?.at(Number(index))
  return host === undefined ? undefined : [host]
}

function enumerate(graph: Graph, term: string): readonly string[] | undefined {
  if (!term.startsWith('~') && !hasWildcard(term)) {
    const group = graph.groups.get(term)
    const members = group && graph.hostsOf(group)
    const host = members?.length ? undefined : graph.find(term)
    return host ? [host.name] : members
  }
  const fits = matcher(term)
  const groups = [...graph.groups.values()].filter(({ name }) => fits(name))
  const hosts = [...graph.hosts.keys()].filter(fits)
  if (groups.length + hosts.length === 0) return undefined
  return [...new Set([...groups.flatMap((group) => graph.hostsOf(group)), ...hosts])]
}

function matcher(term: string): (name: string) => boolean {
  const pattern = term.startsWith('~') ? compileRegex(term.slice(1)) : wildcard(term)
  return (name) => (pattern instanceof RegExp ? pattern.test(name) : pattern.match(name) !== undefined)
}
