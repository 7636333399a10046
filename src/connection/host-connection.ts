import { resolve } from 'node:path'
import { onAbort, unlessAborted, withDeadline } from '../core/abort.ts'
import { Unreachable } from '../core/errors.ts'
import type { Emit } from '../core/events.ts'
import { awaitCloudInit } from './cloud-init.ts'
import type { Become, Connection, ConnectionSettings, ReadinessOptions, Shell } from './connection.ts'
import { unlessItEnds } from './instance-end.ts'
import { CannotAsk, type KnownInstance } from './known-instances.ts'
import { type Link, LoginFailure } from './link.ts'
import { localAccount } from './local-account.ts'
import { retryLogin } from './readiness.ts'
import { sh } from './script.ts'
import { orderedShell } from './shell/ordered-shell.ts'
import { type Lease, ShellPool } from './shell/pool.ts'

export const BOOT_SECONDS = 300
const SLOW_BOOT_MS = 60_000
/** A login's rc files, or sudo looking up a name, may take far longer than a TCP connection. */
const SHORTEST_SHELL_START_SECONDS = 30

export interface ConnectionContext {
  connect(options: { timeoutSeconds: number; signal: AbortSignal }): Promise<Link>
  instance(): KnownInstance | undefined
  readonly emit: Emit
  readonly signal: AbortSignal
}

const awaitsBoot = (instance: KnownInstance | undefined): boolean =>
  Boolean(instance && !instance.loggedIn && !instance.noteNoLogin && (instance.fresh || instance.bootMustSucceed))

/** One host: its link, opened when needed and again when lost, and the shells on it. */
export class HostConnection implements Connection {
  readonly settings: ConnectionSettings
  readonly #surroundings: ConnectionContext
  readonly #closing = new AbortController()
  /** Links that were reset while other hosts' commands still ran on them. */
  readonly #retired = new Set<ShellPool>()
  #pool: ShellPool | undefined
  #opening: Promise<ShellPool> | undefined
  #closed: Promise<unknown> | undefined
  /** An instance that never became ready is not waited for a second time. */
  #givenUpOn: KnownInstance | undefined
  #noted: KnownInstance | undefined
  #closedToPlan: CannotAsk | undefined

  constructor(settings: ConnectionSettings, surroundings: ConnectionContext) {
    this.settings = settings
    this.#surroundings = surroundings
    onAbort(surroundings.signal, (reason) => void this.close(reason))
  }

  shell(become?: Become): Shell {
    // As in Ansible, a login that is the wanted user already needs no sudo, which the host may not even have.
    const login = become && (this.settings.transport === 'local' ? localAccount().username : this.settings.user)
    return orderedShell(() => this.#lease(become?.user === login ? undefined : become))
  }

  async waitUntilReady(options: ReadinessOptions): Promise<void> {
    while (this.#opening) await unlessAborted(Promise.allSettled([this.#opening]), options.signal)
    await this.#open(this.#awaitReady(options))
  }

  async reset(): Promise<void> {
    const pool = this.#pool
    if (!pool) return
    this.#pool = undefined
    this.#retired.add(pool)
    void pool.closeWhenIdle().then(() => this.#retired.delete(pool))
  }

  async reopenShells(): Promise<void> {
    await this.#pool?.retire()
  }

  /** Stops running commands, which reject with the reason. */
  async close(reason?: unknown): Promise<void> {
    this.#closing.abort(reason)
    this.#closed ??= Promise.allSettled([this.#opening]).then(() =>
      Promise.all([this.#pool, ...this.#retired].map((pool) => pool?.close(reason))),
    )
    await this.#closed
  }

  async #lease(become: Become | undefined): Promise<Lease> {
    const earlier = this.#pool
    const pool = await this.#usablePool()
    const lease = await pool.lease(become).catch(async (error) => {
      // No command has been sent yet, so an old link that turns out to be dead can be replaced.
      if (pool !== earlier || pool.link.alive) throw error
      return (await this.#usablePool()).lease(become)
    })
    this.#noteLogin()
    return lease
  }

  async #usablePool(): Promise<ShellPool> {
    const { signal } = this.#closing
    signal.throwIfAborted()
    const pool = this.#pool
    if (!this.#opening && pool?.link.alive && !pool.longIdle) return pool
    const open = () => (this.#isBooting() ? this.#awaitBoot(signal) : this.#answeringPool(signal))
    if (this.#closedToPlan) throw this.#closedToPlan
    return (this.#opening ?? this.#open(open())).catch((error) => Promise.reject(signal.reason ?? this.#excuse(error)))
  }

  #excuse(error: unknown): unknown {
    const instance = this.#surroundings.instance()
    if (!instance?.noteNoLogin || !(error instanceof LoginFailure) || error.stage === 'host key') return error
    instance.noteNoLogin(this.settings.host)
    this.#closedToPlan = new CannotAsk(`${this.settings.host} cannot be asked: ${error.message}`)
    return this.#closedToPlan
  }

  /** Commands that come while a link is being opened share the outcome. */
  #open(opening: Promise<ShellPool>): Promise<ShellPool> {
    this.#opening = opening.finally(() => {
      this.#opening = undefined
    })
    return this.#opening
  }

  /** The open link, if it still answers: the host may have rebooted unnoticed. Else a new one. */
  async #answeringPool(signal: AbortSignal, timeoutSeconds = this.settings.timeoutSeconds): Promise<ShellPool> {
    const old = this.#pool
    if (old?.link.alive) {
      const deadline = { seconds: timeoutSeconds, signal, expired: () => new Unreachable('no answer') }
      const ping = withDeadline(deadline, (signal) => unlessAborted(old.ping(), signal))
      if (
        await ping.then(
          () => old.link.alive,
          () => signal.throwIfAborted(),
        )
      ) {
        return old
      }
    }
    this.#pool = undefined
    await old?.link.close()
    const { connect } = this.#surroundings
    this.#pool = new ShellPool(await connect({ timeoutSeconds, signal }), {
      timeoutSeconds: Math.max(this.settings.timeoutSeconds, SHORTEST_SHELL_START_SECONDS),
      // It must work after Ctrl-C too, which is when commands are stopped.
      spareLink: () => connect({ timeoutSeconds, signal: new AbortController().signal }),
    })
    return this.#pool
  }

  #isBooting(): boolean {
    const instance = this.#surroundings.instance()
    return awaitsBoot(instance) && instance !== this.#givenUpOn
  }

  #awaitBoot(signal: AbortSignal): Promise<ShellPool> {
    let latest = 'no answer'
    const onProgress = (message: string) => {
      latest = message
    }
    const message = () => `Still waiting for ${this.settings.host}: ${latest}`
    const timer = setInterval(() => this.#surroundings.emit({ type: 'notice', message: message() }), SLOW_BOOT_MS)
    return this.#awaitReady({ timeoutSeconds: BOOT_SECONDS, signal, onProgress }).finally(() => clearInterval(timer))
  }

  async #awaitReady(options: ReadinessOptions): Promise<ShellPool> {
    const { address, host } = this.settings
    const { emit, instance } = this.#surroundings
    const known = instance()
    const booting = awaitsBoot(known) && known
    const logIn = async (signal: AbortSignal) => {
      this.#closing.signal.throwIfAborted()
      const pool = await this.#answeringPool(signal, options.connectTimeoutSeconds)
      const shell = orderedShell(() => pool.lease(undefined))
      if (booting)
        await awaitCloudInit(shell, { host, instance: booting, emit, signal, onProgress: options.onProgress })
      else await shell.run(sh`:`, { signal })
      return pool
    }
    this.#givenUpOn = instance()
    const pool = await unlessItEnds(known, options.signal, (signal) =>
      retryLogin(address, logIn, { ...options, signal }),
    ).catch(async (error) => {
      const isTimeOut = error instanceof LoginFailure && error.stage !== 'set-up' && error.stage !== 'host key'
      if (booting && isTimeOut) await booting.showConsole?.()
      throw error
    })
    this.#givenUpOn = undefined
    this.#noteLogin()
    return pool
  }

  #noteLogin(): void {
    const instance = this.#surroundings.instance()
    if (!instance || (instance === this.#noted && instance.loggedIn)) return
    this.#noted = instance
    const { host, address, port, user, keyFile, sshArguments, via } = this.settings
    // `muster ssh` may be run from another folder.
    const anchored = (path: string) => (path.startsWith('~') || path === 'none' ? path : resolve(path))
    const words = sshArguments.map((word, index) =>
      /^-[Fi]$/.test(sshArguments[index - 1] ?? '') ? anchored(word) : word,
    )
    instance.noteLogin({ host, address, port, user, keyFile: keyFile && anchored(keyFile), sshArguments: words, via })
  }
}
