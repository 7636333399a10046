import type { ConnectionSettings } from '../../connection/connection.ts'
import type { ConnectionsOptions } from '../../connection/connections.ts'
import { MusterError } from '../../core/errors.ts'
import { settingsOfHost } from '../../stack/file/host-settings.ts'
import { taggedHost } from '../../stack/fleet/host-tags.ts'
import { type StackHost, type StackHosts, stackHosts } from '../../stack/fleet/hosts.ts'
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
    const outside = remembered ? undefined : taggedHost(host.instance).jump
    // A rule that admits the jump host's group does not hold for what leaves the VPC on its way.
    const isInside = gate !== undefined && gate.instance.VpcId === host.instance.VpcId
    const keyFiles = [login?.keyFile, host.generatedKeyFile, settingsOfHost(given, host.name).keyFile]
    const settings: ConnectionSettings = {
      transport: flags['system-ssh'] ? 'openssh' : 'ssh',
      host: name,
      address: current ?? (isInside ? null : host.publicIp) ?? host.privateIp ?? id,
      port: login?.port ?? config.remotePort,
      user: (behind.length === 0 ? flags.user : undefined) ?? login?.user ?? config.remoteUser,
      keyFile: flags['private-key'] ?? keyFiles.find(Boolean) ?? config.privateKeyFile,
      sshArguments: [
        ...words(flags['ssh-common-args']),
        ...(remembered ?? words(config.sshArgs, config.sshCommonArgs, config.sshExtraArgs)),
        ...(outside ? ['-o', `ProxyJump=${outside}`] : []),
      ],
      timeoutSeconds: flags.timeout ?? config.timeout,
      hostKeyChecking: config.hostKeyChecking,
      localFolder: process.cwd(),
      via: jumpHost?.name ?? login?.via,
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

export function notRunning({ name, state, settings, jumpHost }: Reachable): string | undefined {
  if (state !== 'running') return `${name} is ${state}`
  const trouble = jumpHost ? notRunning(jumpHost) : settings.via && `${settings.via} is gone`
  return trouble ? `${name} is reached through a jump host, and ${trouble}` : undefined
}
