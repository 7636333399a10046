import type { Duplex } from 'node:stream'
import pLimit, { type LimitFunction } from 'p-limit'
import { unlessAborted, withDeadline } from '../../core/abort.ts'
import { expandHome } from '../../core/disk.ts'
import type { ConnectionSettings } from '../connection.ts'
import type { ConnectionsOptions } from '../connections.ts'
import type { KnownInstance } from '../known-instances.ts'
import { badSetUp, type Link, LoginFailure } from '../link.ts'
import { algorithmsBeyondSsh2 } from './algorithms.ts'
import { createResolver, type Destination } from './config.ts'
import { createKeyring } from './credentials.ts'
import { anyHostKey, knownHostKey, pinnedHostKey } from './host-keys.ts'
import { KnownHosts } from './known-hosts.ts'
import { type OpenSshOptions, openSshLink } from './openssh-link.ts'
import { hasSshProgram } from './program.ts'
import { oneAtATime } from './questions.ts'
import { dialByCommand, dialDirectly, dialThrough } from './routes.ts'
import { logIn, type Plan, type Session } from './session.ts'
import { ssh2Link } from './ssh2-link.ts'
import { addressOf, type SshTarget } from './target.ts'

/** From ten unfinished logins on, a stock sshd drops new ones at random (MaxStartups). */
const LOGINS_PER_SERVER = 8
/** More would only make each one slower, until some ran out of time. */
const HANDSHAKES = 64
const LONGEST_CHAIN = 8

interface Route extends Plan {
  readonly instance: KnownInstance | undefined
  readonly checksHostKey: boolean
  readonly jump: Route | undefined
  readonly beyondSsh2: string | undefined
}

export interface Attempt {
  readonly timeoutSeconds: number
  readonly signal: AbortSignal
}

export type Entrance = { session: Session; target: SshTarget } | { openSsh: OpenSshOptions; server: LimitFunction }

/** What all SSH connections share: configuration, keys, jump hosts and the limits on logging in. */
export class SshNetwork {
  readonly #options: ConnectionsOptions
  readonly #ask
  readonly #resolve
  readonly #keyring
  readonly #knownHosts = new KnownHosts()
  readonly #jumps = new Map<string, Promise<Session>>()
  readonly #servers = new Map<string, LimitFunction>()
  readonly #handshakes = pLimit(HANDSHAKES)
  readonly #closing = new AbortController()

  constructor(options: ConnectionsOptions) {
    this.#options = options
    this.#ask = oneAtATime(options.prompter)
    this.#resolve = createResolver(options.dialer.confined)
    this.#keyring = createKeyring(this.#ask)
  }

  async connect(settings: ConnectionSettings, attempt: Attempt): Promise<Link> {
    try {
      const login = await this.logIn(settings, attempt)
      if ('session' in login) return await ssh2Link(login.session, login.target)
      return await login
        .server(() => this.#handshakes(openSshLink, login.openSsh, attempt.signal))
        .catch((error) => Promise.reject(refusalOfStranger(login.openSsh.instance, error)))
    } catch (error) {
      const isSilence = error instanceof LoginFailure && error.stage === 'no route' && !attempt.signal.aborted
      throw (isSilence && (await this.#outOfReach(settings, error))) || error
    }
  }

  async #outOfReach(settings: ConnectionSettings, failure: LoginFailure): Promise<LoginFailure | undefined> {
    const { target, instance, jump } = await this.#route(settings, settings, 0)
    if (jump || target.proxyCommand) return undefined
    const isUnroutable = /network is unreachable/i.test(failure.message)
    // The wait has its own time-out, so it can do without EC2's answer.
    const why = await instance?.whyOutOfReach?.({ address: target.hostname, isUnroutable }).catch(() => undefined)
    return why?.isCertain ? badSetUp(why.message, why.hint) : undefined
  }

  /** Logs in with ssh2, or says how the `ssh` program must do it. */
  async logIn(settings: ConnectionSettings, attempt: Attempt): Promise<Entrance> {
    const route = await this.#route(settings, settings, 0)
    const { target } = route
    for (let hop: Route | undefined = route; hop; hop = hop.jump) {
      await hop.instance?.requireWayIn?.(hop.jump || hop.target.proxyCommand ? undefined : hop.target)
    }
    const reason = settings.transport === 'openssh' ? 'the openssh transport' : route.beyondSsh2
    if (!reason || this.#options.dialer.confined) return { session: await this.#open(route, attempt), target }
    if (!hasSshProgram()) throw badSetUp(`${reason} needs the ssh program`, 'Install the OpenSSH client.')
    return { openSsh: this.#forOpenSsh(route, settings, attempt), server: this.#serverOf(route.jump ?? route) }
  }

  #forOpenSsh(route: Route, settings: ConnectionSettings, attempt: Attempt): OpenSshOptions {
    const { target, instance, checksHostKey } = route
    return {
      ...{ target, instance, checksHostKey, password: settings.password, interactive: this.#ask !== undefined },
      timeoutSeconds: target.seconds('connecttimeout') ?? attempt.timeoutSeconds,
      jump: route.jump && settings.jump && this.#forOpenSsh(route.jump, settings.jump, attempt),
    }
  }

  async close(): Promise<void> {
    this.#closing.abort()
    for (const jump of await Promise.allSettled(this.#jumps.values())) {
      if (jump.status === 'fulfilled') jump.value.close()
    }
  }

  async #route(destination: Destination, settings: ConnectionSettings, depth: number): Promise<Route> {
    if (depth > LONGEST_CHAIN) {
      throw badSetUp(`the jump host ${destination.address} is reached through itself`, 'Give it "ProxyJump none".')
    }
    const { dialer, instances } = this.#options
    const resolved = await this.#resolve(destination)
    const instance = instances.at(resolved.hostname) ?? instances.at(resolved.alias)
    if (instance?.planned) throw badSetUp(`${resolved.alias} exists only in the plan`)
    const via = destination === settings ? settings.jump : undefined
    // A jump host that was launched with the hosts behind it usually has their key.
    const sharedKey = instance && resolved.identityFiles.length === 0 && settings.keyFile
    const target = {
      ...resolved,
      identityFiles: sharedKey ? [expandHome(sharedKey)] : resolved.identityFiles,
      // No command may lead out of the sandbox, which reaches each of its machines directly anyway.
      proxyCommand: dialer.confined || via ? undefined : resolved.proxyCommand,
      skipsProxyCommand: dialer.confined && resolved.proxyCommand !== undefined,
    }
    const checksHostKey =
      settings.hostKeyChecking && target.option('stricthostkeychecking') !== 'no' && !dialer.confined
    const ask = target.option('batchmode') === 'yes' ? undefined : this.#ask
    const byName = () => (checksHostKey ? knownHostKey(target, this.#knownHosts, ask) : anyHostKey)
    const hostKeys = instance ? pinnedHostKey(instance) : byName()
    const credentials = await this.#keyring(target, destination === settings ? settings.password : undefined)
    const hop = via ?? target.jump
    const jump = hop && (await this.#route(hop, via ?? settings, depth + 1))
    const option = target.beyondSsh2 ?? algorithmsBeyondSsh2(target)
    const beyondSsh2 =
      (option && `the SSH option ${option}`) ??
      credentials.beyondSsh2 ??
      (hostKeys.needsCertificates ? 'a host certificate' : jump?.beyondSsh2)
    return { target, instance, checksHostKey, hostKeys, credentials, jump, beyondSsh2 }
  }

  async #open(route: Route, { signal, timeoutSeconds: usual }: Attempt): Promise<Session> {
    const { target, jump } = route
    const seconds = target.seconds('connecttimeout') ?? usual
    const through = jump && (await unlessAborted(this.#jump(jump, usual), signal))
    const dial = async (signal: AbortSignal): Promise<Duplex> => {
      if (jump && through) return dialThrough(through, jump.target.alias, target, signal)
      return dialDirectly(this.#options.dialer, target, signal)
    }
    const expired = () =>
      new LoginFailure('no route', `cannot connect to ${addressOf(target)}: no answer in ${seconds} s`)
    return this.#serverOf(route)(async () => {
      // Waiting for an address that never answers takes no handshake's place; starting a command does.
      const socket = target.proxyCommand ?? (await withDeadline({ seconds, signal, expired }, dial))
      return this.#handshakes(() =>
        logIn(typeof socket === 'string' ? dialByCommand(socket) : socket, route, seconds, signal),
      )
    }).catch((error) => Promise.reject(refusalOfStranger(route.instance, error)))
  }

  /** One connection to a jump host serves every host behind it. */
  async #jump(route: Route, timeoutSeconds: number): Promise<Session> {
    const key = JSON.stringify([route.target.alias, route.target.words])
    const earlier = this.#jumps.get(key)
    const session = earlier && (await earlier)
    if (session && !session.lost) return session
    if (this.#jumps.get(key) !== earlier) return this.#jump(route, timeoutSeconds)
    const opening = this.#open(route, { timeoutSeconds, signal: this.#closing.signal }).catch((error) => {
      this.#jumps.delete(key)
      if (error instanceof LoginFailure) error.message = `jump host: ${error.message}`
      throw error
    })
    this.#jumps.set(key, opening)
    return opening
  }

  #serverOf({ target }: Route): LimitFunction {
    // A ProxyCommand that runs ssh logs in to its jump host once for every host.
    const key = /\bssh\b/.test(target.proxyCommand ?? '') ? 'ssh in a ProxyCommand' : addressOf(target)
    const limit = this.#servers.get(key) ?? pLimit(LOGINS_PER_SERVER)
    this.#servers.set(key, limit)
    return limit
  }
}

function refusalOfStranger(instance: KnownInstance | undefined, error: unknown): unknown {
  const isRefusal = error instanceof LoginFailure && /Permission denied(?!.*(booting|nologin))/is.test(error.message)
  if (!isRefusal || !instance?.knowsOnlyOthers) return error
  return badSetUp(
    error.message,
    'Give your key with --private-key. If it is new to the stack, add it to "authorized_keys" in the stack file, and have someone who can log in run "muster up".',
  )
}
