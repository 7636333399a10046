// What `ansible-inventory` prints.

import { MusterError } from '../../core/errors.ts'
import { unlessEmpty } from '../../core/lists.ts'
import { didYouMean } from '../../core/nearest.ts'
import { type Dict, type Raw, Sealed, Template, toDict, type Value, type Variables } from '../../core/value.ts'
import type { Inventory } from '../../inventory/inventory.ts'
import { limitTerms } from '../../inventory/patterns.ts'
import { dumpJson } from '../../python/json.ts'
import { toText } from '../../python/text.ts'
import { dumpYaml } from '../../python/yaml-dump.ts'
import { inert } from '../../report/inert.ts'
import { maskValue } from '../../report/mask.ts'

export interface Query {
  readonly graph?: boolean | undefined
  readonly list?: boolean | undefined
  readonly host?: string | undefined
  readonly vars?: boolean | undefined
  readonly yaml?: boolean | undefined
  readonly limit?: string | undefined
}

/** Templates stay as they were written, and a `!vault` value stays shut. */
function asWritten(raw: Raw): Value {
  if (raw instanceof Template) return raw.text
  if (raw instanceof Sealed) return toDict({ __ansible_vault: raw.envelope })
  if (raw instanceof Map) return new Map([...raw].map(([key, value]) => [asWritten(key), asWritten(value)]))
  return Array.isArray(raw) ? raw.map(asWritten) : raw
}

const shown = (variables: Variables) => maskValue(asWritten(new Map(variables))) as Dict

export function queryInventory(inventory: Inventory, query: Query & { readonly group: string | undefined }): string {
  const allowed = query.limit === undefined ? undefined : new Set(inventory.match(limitTerms(query.limit)).hosts)
  if (allowed?.size === 0) throw new MusterError(`--limit ${query.limit} matches no host`)
  const view = (name: string): Branch => {
    const { hosts, children } = inventory.groupAsGiven(name)
    const variables = () => inventory.variablesOfGroup(name)
    return { name, variables, hosts: hosts.filter((host) => allowed?.has(host) ?? true), children: children.map(view) }
  }
  const variablesOf = (host: string) => shown(inventory.variablesOf(host))
  if (query.graph) {
    const { group = 'all' } = query
    if (!inventory.hostsOf(group)) {
      throw new MusterError(`there is no group "${group}"`, {
        hint: didYouMean(group, inventory.groupNames()) ?? 'Without a group, --graph shows them all.',
      })
    }
    return `${inert(graphLines(view(group), query.vars ? variablesOf : undefined).join('\n'))}\n`
  }
  const data =
    query.host === undefined
      ? (query.yaml ? asYamlInventory : asScriptOutput)(view('all'), variablesOf)
      : sorted(variablesOf(onlyMatch(inventory, query.host)))
  const style = {
    indent: 2,
    width: 80,
    flow: 'never',
    scalarStyle: '',
    explicitStart: false,
    explicitEnd: false,
  } as const
  return inert(
    query.yaml
      ? dumpYaml(data, { ...style, sortKeys: false })
      : `${dumpJson(data, { indent: 4, ensureAscii: false })}\n`,
  )
}

function onlyMatch(inventory: Inventory, pattern: string): string {
  const [host, ...others] = inventory.match(pattern).hosts
  if (host !== undefined && others.length === 0) return host
  throw new MusterError(`--host takes one host, and "${pattern}" is ${host ? 'several' : 'none'}`, {
    hint: didYouMean(pattern, inventory.hosts()) ?? 'See the hosts with --graph.',
  })
}

interface Branch {
  readonly name: string
  readonly hosts: readonly string[]
  readonly children: readonly Branch[]
  variables(): Variables
}

type VariablesOf = (host: string) => Dict

const sorted = (dict: Dict): Dict => new Map([...dict].sort(([a], [b]) => (toText(a) < toText(b) ? -1 : 1)))

function graphLines(branch: Branch, variablesOf: VariablesOf | undefined, depth = 0): string[] {
  const line = (text: string, at: number) => (at === 0 ? text : `${'  |'.repeat(at)}--${text}`)
  const settings = (dict: Dict, at: number) =>
    [...sorted(dict)].map(([name, value]) => line(`{${toText(name)} = ${toText(value)}}`, at))
  return [
    line(`@${branch.name}:`, depth),
    ...branch.children.flatMap((child) => graphLines(child, variablesOf, depth + 1)),
    ...branch.hosts.flatMap((host) => [
      line(host, depth + 1),
      ...(variablesOf ? settings(variablesOf(host), depth + 2) : []),
    ]),
    ...(variablesOf ? settings(shown(branch.variables()), depth + 1) : []),
  ]
}

const withAllBelow = (branch: Branch): Branch[] => [branch, ...branch.children.flatMap(withAllBelow)]

function asScriptOutput(all: Branch, variablesOf: VariablesOf): Dict {
  const branches = withAllBelow(all).filter(({ hosts, children }) => hosts.length + children.length > 0)
  const hostvars = branches.flatMap(({ hosts }) => hosts.map((host) => [host, sorted(variablesOf(host))] as const))
  const groups = branches.map(({ name, hosts, children }): [string, Value] => [
    name,
    toDict({ children: unlessEmpty(children.map((child) => child.name)), hosts: unlessEmpty([...hosts]) }),
  ])
  const meta = toDict({ hostvars: sorted(new Map(hostvars.filter(([, variables]) => variables.size > 0))) })
  return new Map([['_meta', meta], ...sorted(new Map(groups))])
}

/** A host's variables are given where it first stands. */
function asYamlInventory(all: Branch, variablesOf: VariablesOf): Dict {
  const seen = new Set<string>()
  const isEmpty = (branch: Branch) => withAllBelow(branch).every(({ hosts }) => hosts.length === 0)
  function entry(branch: Branch): [string, Value] {
    const children = new Map(branch.children.filter((child) => !isEmpty(child)).map(entry))
    const hosts = new Map(branch.hosts.map((host) => [host, seen.has(host) ? new Map() : sorted(variablesOf(host))]))
    for (const host of branch.hosts) seen.add(host)
    return [
      branch.name,
      toDict({ children: children.size ? sorted(children) : undefined, hosts: hosts.size ? sorted(hosts) : undefined }),
    ]
  }
  return new Map([entry(all)])
}
