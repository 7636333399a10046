import { Unreachable } from '../core/errors.ts'
import type { Emit } from '../core/events.ts'
import type { KnownInstance } from '../core/instances.ts'
import { onAbort, unlessAborted, withDeadline } from './abort.ts'
import { requireCloudInitOver } from './cloud-init.ts'
import type { Become, Connection, ConnectionSettings, ReadinessOptions, Shell } from './connection.ts'
import type { Link } from './link.ts'
import { retryLogin } from './readiness.ts'
import { sh } from './script.ts'
import { orderedShell } from './shell/ordered-shell.ts'
import { type Lease, ShellPool } from './shell/pool.ts'

const BOOT_SECONDS = 300
/** After this long without a word, the host may have rebooted unnoticed. */
const QUIET_MS = 5000
/** A login's rc files, or sudo looking up a name, may take far longer than a TCP connection. */
const SHORTEST_SHELL_START_SECONDS = 30

export interface Surroundings {
  connect(options: { timeoutSeconds: number; signal: AbortSignal }): Promise<Link>
  instance(): KnownInstance | undefined
  readonly emit: Emit
  readonly signal: AbortSignal
}

/** One host: its link, opened when needed and again when lost, and the shells on it. */
export class HostConnection implements Connection {
  readonly settings: ConnectionSettings
  readonly #surroundings: Surroundings
  readonly #closing = new AbortController()
  #pool: ShellPool | undefined
  #opening: Promise<ShellPool> | undefined
  #lastHeard = 0
  #lent = 0
  /** The instance that this connection has already waited for. */
  #awaited: string | undefined

  constructor(settings: ConnectionSettings, surroundings: Surroundings) {
    this.settings = settings
    this.#surroundings = surroundings
    onAbort(surroundings.signal, (reason) => void this.close(reason))
  }

  shell(become?: Become): Shell {
    return orderedShell(() => this.#lease(become))
  }

  async waitUntilReady(options: ReadinessOptions): Promise<void> {
    await this.#open(() => this.#awaitReady(options), options.signal)
  }

  async reset(): Promise<void> {
    const pool = this.#pool
    this.#pool = undefined
    await pool?.closeWhenIdle()
  }

  reopenShells(): void {
    // A login's groups are fixed when it authenticates; only sudo and su look them up anew.
    this.#pool?.retire()
  }

  #closed: Promise<void> | undefined

  close(reason?: unknown): Promise<void> {
    this.#closing.abort(reason)
    this.#closed ??= Promise.resolve(this.#opening)
      .catch(() => {})
      .then(() => this.#pool?.close(reason))
    return this.#closed
  }

  async #lease(become: Become | undefined): Promise<Lease> {
    this.#closing.signal.throwIfAborted()
    const earlier = this.#pool
    const pool = await this.#usablePool()
    const lease = await pool.lease(become).catch(async (error) => {
      // No command has been sent yet, so an old link that turns out to be dead can be replaced.
      if (pool !== earlier || pool.link.alive) throw error
      return (await this.#usablePool()).lease(become)
    })
    this.#noteLogin()
    this.#lent++
    const release = () => {
      this.#lent--
      this.#lastHeard = performance.now()
      lease.release()
    }
    return { shell: lease.shell, release }
  }

  async #usablePool(): Promise<ShellPool> {
    if (this.#opening) return this.#opening
    const pool = this.#pool
    const trusted =
      this.#lent > 0 || this.settings.transport === 'local' || performance.now() - this.#lastHeard < QUIET_MS
    if (pool?.link.alive && trusted) return pool
    const { signal } = this.#closing
    return this.#open(async () => {
      if (await this.#stillAnswers(signal)) return this.#pool as ShellPool
      const instance = this.#surroundings.instance()
      const booting = instance?.fresh && !instance.loggedIn && instance.id !== this.#awaited
      return booting ? this.#awaitReady({ timeoutSeconds: BOOT_SECONDS, signal }) : this.#connect(signal)
    })
  }

  /** One opening at a time; commands that come meanwhile share its outcome. */
  async #open(open: () => Promise<ShellPool>, signal?: AbortSignal): Promise<ShellPool> {
    while (this.#opening)
      await unlessAborted(
        this.#opening.catch(() => {}),
        signal,
      )
    this.#opening = open()
    try {
      this.#pool = await this.#opening
      this.#lastHeard = performance.now()
      return this.#pool
    } finally {
      this.#opening = undefined
    }
  }

  async #connect(signal: AbortSignal, timeoutSeconds = this.settings.timeoutSeconds): Promise<ShellPool> {
    const { connect } = this.#surroundings
    return new ShellPool(await connect({ timeoutSeconds, signal }), {
      timeoutSeconds: Math.max(this.settings.timeoutSeconds, SHORTEST_SHELL_START_SECONDS),
      // It must work after Ctrl-C too, which is when commands are stopped.
      spareLink: () => connect({ timeoutSeconds, signal: new AbortController().signal }),
    })
  }

  /** Tries the open link with a command that does nothing, and drops it if that fails. */
  async #stillAnswers(signal: AbortSignal, seconds = this.settings.timeoutSeconds): Promise<boolean> {
    const pool = this.#pool
    if (!pool) return false
    try {
      const expired = () => new Unreachable('no answer')
      if (pool.link.alive)
        await withDeadline({ seconds, signal, expired }, (signal) => unlessAborted(pool.ping(), signal))
      if (pool.link.alive) return true
    } catch {
      signal.throwIfAborted()
    }
    this.#pool = undefined
    await pool.link.close()
    return false
  }

  async #awaitReady(options: ReadinessOptions): Promise<ShellPool> {
    const { address, host } = this.settings
    const instance = this.#surroundings.instance()
    this.#awaited = instance?.id
    const login = async (signal: AbortSignal) => {
      const pool = (await this.#stillAnswers(signal, options.connectTimeoutSeconds)) ? this.#pool : undefined
      this.#pool = pool ?? (await this.#connect(signal, options.connectTimeoutSeconds))
      const opened = this.#pool
      const shell = orderedShell(() => opened.lease(undefined))
      if (!instance?.fresh || instance.loggedIn) await shell.run(sh`:`, { signal })
      else await requireCloudInitOver(shell, { host, emit: this.#surroundings.emit, signal })
      return opened
    }
    const pool = await retryLogin(address, login, options)
    this.#noteLogin()
    return pool
  }

  #noted: string | undefined

  #noteLogin(): void {
    const instance = this.#surroundings.instance()
    if (!instance || instance.id === this.#noted) return
    this.#noted = instance.id
    const { host, address, port, user, keyFile, sshArguments } = this.settings
    instance.noteLogin({ host, address, port, user, keyFile, sshArguments })
  }
}
