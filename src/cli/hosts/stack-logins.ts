import { instanceName } from '../../aws/ec2/instance.ts'
import type { ConnectionSettings } from '../../connection/connection.ts'
import type { ConnectionsOptions } from '../../connection/connections.ts'
import { isFile } from '../../core/disk.ts'
import { MusterError } from '../../core/errors.ts'
import { warningEvent } from '../../core/events.ts'
import { firstNames } from '../../core/lists.ts'
import { matchMembers } from '../../inventory/members.ts'
import { limitTerms } from '../../inventory/patterns.ts'
import { settingsOfHost } from '../../stack/file/host-settings.ts'
import type { StackHosts } from '../../stack/fleet/hosts.ts'
import { type StackHost, stackHosts } from '../../stack/fleet/hosts.ts'
import { splitWords } from '../../words/shell-words.ts'
import type { Invocation } from '../invocation.ts'
import type { RunFlags } from '../options.ts'

export interface ReachFlags extends RunFlags {
  readonly stack?: string | undefined
  readonly region?: string[] | undefined
  readonly sandbox?: boolean | undefined
}

export interface Reachable extends StackHost {
  /** Its name in the table of hosts, which `name` replaces with the id where it is shared or unfit for an inventory. */
  readonly label: string
  readonly settings: ConnectionSettings
  readonly jumpHost: Reachable | undefined
}

export interface StackLogins extends Omit<StackHosts, 'hosts'> {
  readonly hosts: readonly Reachable[]
  /** Those of an unfinished roll. They are reached only by their ids and addresses. */
  readonly successors: readonly Reachable[]
  readonly connecting: ConnectionsOptions
}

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

/** A stack's hosts, each with the login that `up` used. Flags win over that, and the stack file and ansible.cfg fill the gaps. */
export async function stackLogins(
  file: string | undefined,
  flags: ReachFlags,
  invocation: Invocation,
): Promise<StackLogins> {
  const { config, dialer, emit, signal, prompter } = invocation
  const found = await stackHosts({ file, stack: flags.stack, region: flags.region }, invocation)
  const { stack, given } = found
  const { instances } = found.cloud
  const hosts = found.hosts.filter(({ succeeds }) => !succeeds)
  if (hosts.length === 0) {
    throw new MusterError(`the stack ${stack.name} has no instances`, { hint: '"muster status" lists the stacks.' })
  }
  const words = (...texts: (string | undefined)[]) => texts.flatMap((text) => splitWords(text ?? ''))

  /** `behind` holds the hosts for which this one is the jump host. */
  function reachable(host: StackHost, behind: readonly StackHost[] = []): Reachable {
    const { id, login } = host
    const gate = hosts.find((other) => other.name === login?.via && !behind.includes(other))
    const jumpHost = gate && reachable(gate, [...behind, host])
    const usable = /^\w[\w.-]*$/.test(host.name) && !hosts.some((other) => other !== host && other.name === host.name)
    const name = usable ? host.name : id
    // A public address changes when an instance is stopped and started.
    const current = login && instances.at(login.address)?.id === id ? login.address : undefined
    const remembered = login?.sshArguments.length ? login.sshArguments : undefined
    const outside = !jumpHost && login?.via && !/^[\w-]+-\d+$/.test(login.via) ? login.via : undefined
    const keyFiles = [login?.keyFile, host.generatedKeyFile, settingsOfHost(given, host.name).keyFile]
    const settings: ConnectionSettings = {
      transport: flags['system-ssh'] ? 'openssh' : 'ssh',
      host: name,
      address: current ?? host.publicIp ?? host.privateIp ?? id,
      port: login?.port ?? config.remotePort,
      user: (behind.length === 0 ? flags.user : undefined) ?? login?.user ?? config.remoteUser,
      keyFile: flags['private-key'] ?? keyFiles.find(Boolean) ?? config.privateKeyFile,
      sshArguments: [
        ...words(flags['ssh-common-args']),
        ...(remembered ?? words(config.sshArgs, config.sshCommonArgs, config.sshExtraArgs)),
        ...(outside && !remembered ? ['-o', `ProxyJump=${outside}`] : []),
      ],
      timeoutSeconds: flags.timeout ?? config.timeout,
      hostKeyChecking: config.hostKeyChecking,
      localFolder: process.cwd(),
      via: jumpHost?.name ?? (outside ? undefined : login?.via),
      jump: jumpHost?.settings,
    }
    // Anyone with the account can edit a tag, and these go into inventories.
    const groups = host.groups.filter((group) => /^[^\s\p{C}[\]:#;=]+$/u.test(group))
    return { ...host, name, groups, label: host.name, settings, jumpHost }
  }

  const successors = found.hosts.filter(({ succeeds }) => succeeds).map((host) => reachable({ ...host, name: host.id }))
  return {
    ...found,
    hosts: hosts.map((host) => reachable(host)),
    successors,
    connecting: { dialer, instances, emit, signal, prompter },
  }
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
  const byTag = matchAs(({ instance }) => instanceName(instance))
  const { matched, unknown } = byName.unknown.length > 0 && byTag.unknown.length === 0 ? byTag : byName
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

export function notRunning({ name, state, settings, jumpHost }: Reachable): string | undefined {
  if (state !== 'running') return `${name} is ${state}`
  const trouble = jumpHost ? notRunning(jumpHost) : settings.via && `${settings.via} is gone`
  return trouble ? `${name} is reached through a jump host, and ${trouble}` : undefined
}
