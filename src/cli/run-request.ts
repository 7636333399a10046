import { join, resolve } from 'node:path'
import type { Cloud } from '../aws/cloud.ts'
import { createConnections } from '../connection/connections.ts'
import { MusterError } from '../core/errors.ts'
import { asBoolean, authored, type Raw, type Variables } from '../core/value.ts'
import type { RunOptions, RunRequest } from '../engine/run-state.ts'
import { limitTerms } from '../inventory/patterns.ts'
import type { Invocation } from './invocation.ts'
import { loginPasswords } from './passwords.ts'
import type { Prepared } from './prepare.ts'

/** The command that runs the plays. */
export type RunMode = 'run' | 'up' | 'plan'

export interface RunSetting {
  readonly mode: RunMode
  readonly cloud: Cloud
  readonly onlyHosts?: ReadonlySet<string> | undefined
  /** From an earlier run of the same command, so that no password is asked for again. */
  readonly connectionDefaults?: Variables | undefined
}

/** Turns flags and ansible.cfg into what the engine takes. The caller closes its connections. */
export async function runRequest(
  prepared: Prepared,
  invocation: Invocation,
  occasion: RunSetting,
): Promise<RunRequest> {
  const { flags } = prepared
  const { emit, signal, prompter, dialer, config } = invocation
  const { mode, cloud, onlyHosts } = occasion
  const options: RunOptions = {
    planning: mode === 'plan',
    // Going on would leave a paid-for stack unconfigured, with exit 0.
    unknownHostsFail: mode === 'up',
    // A stack's hosts do not exist until localhost has launched or found them.
    limitSparesLocalhost: mode !== 'run',
    waitsForFirstLogin: mode === 'up',
    check: mode === 'plan' || (flags.check ?? false),
    diff: flags.diff || config.diffAlways,
    verbosity: flags.verbosity ?? 0,
    forks: flags.forks ?? config.forks,
    limit: limitOf(prepared, mode),
    onlyHosts,
    ...prepared.tagChoice,
    startAtTask: flags['start-at-task'],
    forceHandlers: flags['force-handlers'] || config.forceHandlers,
    connectionDefaults: occasion.connectionDefaults ?? (await connectionDefaults(prepared, invocation)),
    looksAhead: looksAhead(),
    systemSsh: flags['system-ssh'] ?? false,
    followsOutput: Boolean(flags.follow || flags.json || (mode === 'up' && process.stdout.isTTY)),
    tolerates: toleranceOf(flags['tolerate-unreachable']),
  }
  const fallback = flags['with-ansible']
    ? await ansibleFallback([...(flags['module-path'] ?? []), ...config.library])
    : undefined
  const connections = createConnections({ dialer, instances: cloud.instances, emit, signal, prompter })
  return { ...prepared, options, config, connections, dialer, cloud, prompter, emit, signal, fallback }
}

async function ansibleFallback(folders: readonly string[]): Promise<RunRequest['fallback']> {
  const { ansibleModule } = await import('../modules/fallback/index.ts')
  return (name, roleFolders) => {
    const library = [...folders.map((folder) => resolve(folder)), ...roleFolders.map((role) => join(role, 'library'))]
    return ansibleModule(name, { library })
  }
}

function limitOf({ flags: { limit }, inventory }: Prepared, mode: RunMode): RunOptions['limit'] {
  if (!limit) return undefined
  const terms = limitTerms(limit)
  // Under `up`, and with an empty inventory, the hosts are yet to be added.
  if (mode === 'run' && inventory.hosts().length > 0 && inventory.match(terms).hosts.length === 0) {
    throw new MusterError(`--limit ${limit} matches no host`, { hint: 'See the hosts with --list-hosts.' })
  }
  return { text: limit, terms }
}

function toleranceOf(text: string | undefined): RunOptions['tolerates'] {
  const [, amount, percent] = /^(\d+(?:\.\d+(?=%))?)(%?)$/.exec(text ?? '0') ?? []
  if (amount === undefined) {
    throw new MusterError(`--tolerate-unreachable takes a count or a percentage, not "${text}"`, {
      hint: 'For example: 2 or 10%.',
    })
  }
  return (lost, outOf) => (percent ? lost * 100 <= Number(amount) * outOf : lost <= Number(amount))
}

async function connectionDefaults({ flags }: Prepared, invocation: Invocation): Promise<Variables> {
  const { config } = invocation
  const settings = {
    connection: flags.connection ?? config.transport,
    port: config.remotePort,
    remote_user: flags.user ?? config.remoteUser,
    private_key_file: flags['private-key'] ?? config.privateKeyFile,
    ssh_args: config.sshArgs,
    ssh_common_args: flags['ssh-common-args'] ?? config.sshCommonArgs,
    ssh_extra_args: flags['ssh-extra-args'] ?? config.sshExtraArgs,
    connect_timeout: flags.timeout,
    host_key_checking: config.hostKeyChecking,
    become: flags.become || config.become,
    become_method: flags['become-method'] ?? config.becomeMethod,
    become_user: flags['become-user'] ?? config.becomeUser,
    become_exe: config.becomeExe,
    become_flags: config.becomeFlags,
  }
  const defaults = new Map<string, Raw>()
  for (const [name, value] of Object.entries(settings)) {
    if (value !== undefined) defaults.set(name, typeof value === 'string' ? authored(value) : value)
  }
  for (const [name, value] of Object.entries(await loginPasswords(flags, invocation))) {
    if (value) defaults.set(name, value)
  }
  return defaults
}

function looksAhead(): boolean {
  const given = process.env.MUSTER_LOOK_AHEAD || 'true'
  const isOn = asBoolean(given)
  if (isOn === undefined) throw new MusterError(`MUSTER_LOOK_AHEAD must be true or false, not "${given}"`)
  return isOn
}
