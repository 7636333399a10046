import { setTimeout } from 'node:timers/promises'
import { MusterError } from '../../core/errors.ts'
import type { Become } from '../connection.ts'
import { ChannelRefused, type Link } from '../link.ts'
import { sh } from '../script.ts'
import { sharedAside } from './aside.ts'
import { TerminalRequired } from './become.ts'
import { type Aside, FramedShell } from './framed-shell.ts'
import { startShell } from './start.ts'

export interface Lease {
  readonly shell: FramedShell
  release(): void
}

interface PoolOptions {
  readonly timeoutSeconds: number
  /** Opens a second link to the host, for when a command must be stopped and this one has no channel to spare. */
  spareLink(): Promise<Link>
}

const LONG_IDLE_MS = 5000
const SLOT_FREED_MS = 5000

const keyOf = (become: Become | undefined) =>
  become ? JSON.stringify([become.method, become.user, become.password, become.executable, become.flags]) : ''

/** The shells on one link. Each is lent to one borrower at a time, and kept for the next. */
export class ShellPool {
  readonly link: Link
  readonly #options: PoolOptions
  readonly #shells = new Set<FramedShell>()
  readonly #asides = new Map<string, Aside>()
  #idle: { key: string; shell: FramedShell }[] = []
  readonly #waiting: (() => void)[] = []
  readonly #whenIdle: (() => void)[] = []
  #capacity: number
  /** Shells that are lent, starting or closing. */
  #busy = 0
  #generation = 0
  #terminal = false
  #closed: { reason: unknown } | undefined
  #lastUsed = performance.now()
  #lastClosed = Number.NEGATIVE_INFINITY

  constructor(link: Link, options: PoolOptions) {
    this.link = link
    this.#options = options
    this.#capacity = link.capacity
  }

  async lease(become: Become | undefined): Promise<Lease> {
    const key = keyOf(become)
    while (!this.#closed) {
      this.#idle = this.#idle.filter(({ shell }) => shell.alive || !this.#shells.delete(shell))
      const match = this.#idle.findLastIndex((idle) => idle.key === key)
      if (match < 0 && this.#busy >= this.#capacity) {
        await new Promise<void>((resolve) => this.#waiting.push(resolve))
        continue
      }
      const generation = this.#generation
      const kept = match < 0 ? undefined : this.#idle.splice(match, 1)[0]?.shell
      this.#busy++
      const shell = kept ?? (await this.#startWithinCapacity(become))
      if (shell && !this.#closed) return { shell, release: () => this.#takeBack(key, shell, generation) }
      if (shell) void this.#discard(shell)
    }
    throw this.#closed.reason
  }

  /** Long enough for the host to have rebooted. */
  get longIdle(): boolean {
    return this.#busy === 0 && performance.now() - this.#lastUsed > LONG_IDLE_MS
  }

  /** Shells that are open now take no more work. */
  async retire(): Promise<void> {
    this.#generation++
    this.#busy += this.#idle.length
    await Promise.all(this.#idle.splice(0).map(({ shell }) => this.#discard(shell)))
  }

  /** One round trip that does nothing, on any shell that is free. */
  async ping(): Promise<void> {
    await this.#idle.at(-1)?.shell.run(sh`:`)
  }

  /** Lets running commands finish first, since they may be other hosts' that delegate to this one. */
  async closeWhenIdle(): Promise<void> {
    while (this.#busy > 0) await new Promise<void>((resolve) => this.#whenIdle.push(resolve))
    await this.close()
  }

  /** Stops running commands, which reject with the reason. */
  async close(reason: unknown = new MusterError('the connection was closed while the command ran')): Promise<void> {
    this.#closed = { reason }
    for (const wake of this.#waiting.splice(0)) wake()
    await Promise.all([...this.#shells].map((shell) => shell.abort(reason)))
    await this.link.close()
  }

  /** Gives `undefined` if the host turned out to allow fewer channels than hoped, or to demand a terminal. */
  async #startWithinCapacity(become: Become | undefined): Promise<FramedShell | undefined> {
    try {
      const evicted = this.#busy + this.#idle.length > this.#capacity ? this.#idle.shift() : undefined
      if (evicted) await this.#close(evicted.shell)
      return await this.#start(become)
    } catch (error) {
      const worthRepeating = this.#learnFrom(error) || (await this.#waitedForSlot(error))
      this.#free()
      if (worthRepeating) return undefined
      throw error
    }
  }

  /** sshd counts a closed channel against MaxSessions until it has seen the shell's process end. */
  async #waitedForSlot(error: unknown): Promise<boolean> {
    if (!(error instanceof ChannelRefused) || performance.now() - this.#lastClosed > SLOT_FREED_MS) return false
    await setTimeout(50)
    return true
  }

  #learnFrom(error: unknown): boolean {
    const others = this.#busy - 1 + this.#idle.length
    if (error instanceof ChannelRefused && others > 0) {
      this.#capacity = Math.min(this.#capacity, others)
    } else if (error instanceof TerminalRequired) {
      this.#terminal = true
      // Such a shell takes two channels.
      this.#capacity = Math.min(this.#capacity, Math.floor(this.link.capacity / 2))
    } else {
      return false
    }
    return true
  }

  async #start(become: Become | undefined): Promise<FramedShell> {
    const terminal = this.#terminal && become !== undefined
    const channel = await startShell(this.link, { become, terminal, timeoutSeconds: this.#options.timeoutSeconds })
    const aside = this.#asides.get(keyOf(become)) ?? sharedAside(() => this.#openAside(become))
    this.#asides.set(keyOf(become), aside)
    const shell = new FramedShell(channel, aside)
    this.#shells.add(shell)
    return shell
  }

  /** It does not wait for a place in the pool, which may be full of commands that it is to stop. */
  async #openAside(become: Become | undefined) {
    try {
      const shell = await this.#start(become)
      return { shell, close: () => void this.#close(shell) }
    } catch (error) {
      if (!(error instanceof ChannelRefused)) throw error
    }
    const spare = new ShellPool(await this.#options.spareLink(), this.#options)
    const { shell } = await spare.lease(become).catch((error) => spare.close().then(() => Promise.reject(error)))
    return { shell, close: () => void spare.close() }
  }

  #takeBack(key: string, shell: FramedShell, generation: number): void {
    if (!shell.alive || generation !== this.#generation) {
      void this.#discard(shell)
      return
    }
    this.#idle.push({ key, shell })
    this.#free()
  }

  async #discard(shell: FramedShell): Promise<void> {
    await this.#close(shell)
    this.#free()
  }

  async #close(shell: FramedShell): Promise<void> {
    await shell.close()
    this.#lastClosed = performance.now()
    this.#shells.delete(shell)
  }

  #free(): void {
    this.#busy--
    this.#lastUsed = performance.now()
    const wake = this.#waiting.shift() ?? this.#whenIdle.shift()
    wake?.()
  }
}
