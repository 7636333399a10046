// Which stack and which of its hosts a command's words mean.

import { instanceName } from '../../aws/ec2/instance.ts'
import { isFile } from '../../core/disk.ts'
import { MusterError } from '../../core/errors.ts'
import { warningEvent } from '../../core/events.ts'
import { firstNames } from '../../core/lists.ts'
import { matchMembers } from '../../inventory/members.ts'
import { limitTerms } from '../../inventory/patterns.ts'
import type { Invocation } from '../invocation.ts'
import { type Reachable, type ReachFlags, type StackLogins, stackLogins } from './stack-logins.ts'

/** The stack's file comes first, unless --stack stands in for it. */
export function takeFile(words: readonly string[], flags: ReachFlags): [file: string | undefined, rest: string[]] {
  const [first, ...rest] = words
  return flags.stack === undefined || /\.ya?ml$/.test(first ?? '') ? [first, rest] : [undefined, [...words]]
}

/** As `takeFile`, for a command that also works on inventories. There a first word that is no file is a pattern. */
export function takeStack(words: readonly string[], flags: ReachFlags): ReturnType<typeof takeFile> {
  const [first = ''] = words
  const isFileMeant = /\.ya?ml$/.test(first) || (!flags.inventory && isFile(first))
  return isFileMeant ? takeFile(words, flags) : [undefined, [...words]]
}

/** By an instance's id, label or address, or by an inventory pattern over names and groups. No match is an error. */
export function matching({ stack, hosts, successors, connecting }: StackLogins, pattern: string): Reachable[] {
  const exact = [...hosts, ...successors].filter(({ id, label, publicIp, privateIp }) =>
    [id, label, publicIp, privateIp].includes(pattern),
  )
  if (exact.length > 0) return exact
  const terms = limitTerms(pattern)
  function matchAs(nameOf: (host: Reachable) => string) {
    const members = hosts.map((host) => ({ name: nameOf(host), groups: host.groups }))
    const { hosts: names, unknown } = matchMembers(members, terms)
    const isTaken = (name: string) => names.includes(name) && !terms.includes(`!${name}`)
    return { matched: hosts.filter((host) => isTaken(nameOf(host))), unknown }
  }
  const byName = matchAs(({ name }) => name)
  const byTag = byName.unknown.length > 0 ? matchAs(({ instance }) => instanceName(instance)) : undefined
  const { matched, unknown } = byTag?.unknown.length === 0 ? byTag : byName
  // A mistyped exclusion would otherwise run the command on the very host that it was to spare.
  if (matched.length === 0 || unknown.length > 0) {
    const groups = [...new Set(hosts.flatMap((host) => host.groups))]
    throw new MusterError(`"${unknown[0] ?? pattern}" matches no host of ${stack.name}`, {
      hint: `Its hosts and groups are: ${[...hosts.map(({ name }) => name), ...groups].join(', ')}.`,
    })
  }
  const excludesGroup = terms.some(
    (term) => term.startsWith('!') && hosts.some(({ groups }) => groups.includes(term.slice(1))),
  )
  const doubtful = excludesGroup ? matched.filter(({ hasAllGroups }) => !hasAllGroups) : []
  if (doubtful.length > 0) {
    connecting.emit(warningEvent(`left alone, since their groups are not all recorded: ${firstNames(doubtful, 8)}`))
  }
  return matched.filter((host) => !doubtful.includes(host))
}

export function onlyHost(logins: StackLogins, pattern: string, hint = 'Name one.'): Reachable {
  const hosts = matching(logins, pattern)
  if (hosts[0] && hosts.length === 1) return hosts[0]
  throw new MusterError(`which host: ${hosts.map(({ name }) => name).join(', ')}?`, { hint })
}

/** For a command whose words are a stack's file and one host, which may be left out if there is only one. */
export async function oneHostOf(words: readonly string[], flags: ReachFlags, invocation: Invocation) {
  const [file, [pattern = 'all', extra]] = takeFile(words, flags)
  if (extra !== undefined) throw new MusterError(`unexpected argument "${extra}"`, { hint: 'Name one host.' })
  const logins = await stackLogins(file, flags, invocation)
  return { logins, host: onlyHost(logins, pattern) }
}

/** Those of the pattern's hosts that `--limit` allows. */
export function limited(logins: StackLogins, pattern: string, limit: string | undefined): Reachable[] {
  const allowed = limit === undefined ? undefined : matching(logins, limit)
  const hosts = matching(logins, pattern).filter((host) => allowed?.includes(host) ?? true)
  if (hosts.length === 0) throw new MusterError(`--limit ${limit} leaves none of "${pattern}"`)
  return hosts
}
