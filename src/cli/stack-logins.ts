import type { ConnectionSettings } from '../connection/connection.ts'
import type { ConnectionsOptions } from '../connection/connections.ts'
import { MusterError } from '../core/errors.ts'
import { matchMembers } from '../inventory/members.ts'
import { limitTerms } from '../inventory/patterns.ts'
import { type StackHost, stackHosts } from '../stack/fleet/hosts.ts'
import { splitWords } from '../words/shell-words.ts'
import type { Invocation } from './invocation.ts'
import type { RunFlags } from './options.ts'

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

export interface StackLogins {
  readonly stack: string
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

/** A stack's hosts, each with the login that `up` used. Flags win over that, and ansible.cfg fills the gaps. */
export async function stackLogins(
  file: string | undefined,
  flags: ReachFlags,
  invocation: Invocation,
): Promise<StackLogins> {
  const { config, dialer, emit, signal, prompter } = invocation
  const found = await stackHosts({ file, stack: flags.stack, region: flags.region }, invocation)
  const { stack, instances } = found
  const hosts = found.hosts.filter(({ succeeds }) => !succeeds)
  if (hosts.length === 0) {
    throw new MusterError(`the stack ${stack} has no instances`, { hint: '"muster status" lists the stacks.' })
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
    const settings: ConnectionSettings = {
      transport: flags['system-ssh'] ? 'openssh' : 'ssh',
      host: name,
      address: current ?? host.publicIp ?? host.privateIp ?? id,
      port: login?.port ?? config.remotePort,
      user: (behind.length === 0 ? flags.user : undefined) ?? login?.user ?? config.remoteUser,
      keyFile: flags['private-key'] ?? login?.keyFile ?? config.privateKeyFile,
      sshArguments: [
        ...words(flags['ssh-common-args']),
        ...(remembered ?? words(config.sshArgs, config.sshCommonArgs, config.sshExtraArgs)),
      ],
      timeoutSeconds: flags.timeout ?? config.timeout,
      hostKeyChecking: config.hostKeyChecking,
      localFolder: process.cwd(),
      via: jumpHost?.name ?? login?.via,
      jump: jumpHost?.settings,
    }
    return { ...host, name, label: host.name, settings, jumpHost }
  }

  const successors = found.hosts.filter(({ succeeds }) => succeeds).map((host) => reachable({ ...host, name: host.id }))
  return {
    stack,
    hosts: hosts.map((host) => reachable(host)),
    successors,
    connecting: { dialer, instances, emit, signal, prompter },
  }
}

/** By an instance's id, label or address, or by an inventory pattern over names and groups. No match is an error. */
export async function matching({ stack, hosts, successors }: StackLogins, pattern: string): Promise<Reachable[]> {
  const exact = [...hosts, ...successors].filter(({ id, label, publicIp, privateIp }) =>
    [id, label, publicIp, privateIp].includes(pattern),
  )
  if (exact.length > 0) return exact
  const { hosts: names, unknown } = matchMembers(hosts, limitTerms(pattern))
  const matched = hosts.filter(({ name }) => names.includes(name))
  // A mistyped exclusion would otherwise run the command on the very host that it was to spare.
  if (matched.length > 0 && unknown.length === 0) return matched
  const groups = [...new Set(hosts.flatMap((host) => host.groups))]
  throw new MusterError(`"${unknown[0] ?? pattern}" matches no host of ${stack}`, {
    hint: `Its hosts and groups are: ${[...hosts.map(({ name }) => name), ...groups].join(', ')}.`,
  })
}

export function notRunning({ name, state, settings, jumpHost }: Reachable): string | undefined {
  if (state !== 'running') return `${name} is ${state}`
  const trouble = jumpHost ? notRunning(jumpHost) : settings.via && `${settings.via} is gone`
  return trouble ? `${name} is reached through a jump host, and ${trouble}` : undefined
}
