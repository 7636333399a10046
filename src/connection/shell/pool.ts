import { MusterError } from '../../core/errors.ts'
import type { Become, Shell } from '../connection.ts'
import { ChannelRefused, type Link } from '../link.ts'
import { sh } from '../script.ts'
import { TerminalRequired } from './become.ts'
import { FramedShell } from './framed-shell.ts'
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

const keyOf = (become: Become | undefined) =>
  become ? JSON.stringify([become.method, become.user, become.password, become.executable, become.flags]) : ''

/** The shells on one link. Each is lent to one borrower at a time, and kept for the next. */
export class ShellPool {
  readonly link: Link
  readonly #options: PoolOptions
  readonly #shells = new Set<FramedShell>()
  readonly #asides = new Map<string, { lease: Promise<Lease>; users: number }>()
  #idle: { key: string; shell: FramedShell }[] = []
  #waiting: (() => void)[] = []
  #capacity: number
  /** Shells that are lent, starting or closing. */
  #busy = 0
  #generation = 0
  #terminal = false
  #closed: { reason: unknown } | undefined
  #whenIdle: (() => void) | undefined

  constructor(link: Link, options: PoolOptions) {
    this.link = link
    this.#options = options
    this.#capacity = link.capacity
  }

  async lease(become: Become | undefined): Promise<Lease> {
    const key = keyOf(become)
    for (;;) {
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
      if (this.#closed) {
        await shell?.abort(this.#closed.reason)
        throw this.#closed.reason
      }
      if (shell) return { shell, release: () => this.#takeBack(key, shell, generation) }
    }
  }

  /** Shells that are open now take no more work. */
  retire(): void {
    this.#generation++
    for (const { shell } of this.#idle.splice(0)) {
      this.#busy++
      this.#discard(shell)
    }
  }

  /** One round trip that does nothing, on any shell that is free. */
  async ping(): Promise<void> {
    await this.#idle.at(-1)?.shell.run(sh`:`)
  }

  /** Lets running commands finish first, since they may be other hosts' that delegate to this one. */
  async closeWhenIdle(): Promise<void> {
    if (this.#busy === 0) return this.close()
    this.#whenIdle = () => void this.close()
  }

  /** Stops running commands, which reject with the reason. */
  async close(reason: unknown = new MusterError('the connection was closed while the command ran')): Promise<void> {
    this.#closed = { reason }
    await Promise.all([...this.#shells].map((shell) => shell.abort(reason)))
    await this.link.close()
  }

  /** Gives `undefined` if the host turned out to allow fewer channels than hoped. */
  async #startWithinCapacity(become: Become | undefined): Promise<FramedShell | undefined> {
    try {
      const evicted = this.#busy + this.#idle.length > this.#capacity ? this.#idle.shift() : undefined
      if (evicted) await this.#close(evicted.shell)
      return await this.#start(this.link, become)
    } catch (error) {
      const others = this.#busy - 1 + this.#idle.length
      const full = error instanceof ChannelRefused && others > 0
      if (full) this.#capacity = Math.min(this.#capacity, others)
      this.#free()
      if (full) return undefined
      throw error
    }
  }

  async #start(link: Link, become: Become | undefined): Promise<FramedShell> {
    const start = (terminal: boolean) =>
      startShell(link, { become, terminal, timeoutSeconds: this.#options.timeoutSeconds })
    const channel = await start(this.#terminal && become !== undefined).catch((error) => {
      if (!(error instanceof TerminalRequired)) throw error
      this.#terminal = true
      return start(true)
    })
    const shell = new FramedShell(channel, (work) => this.#aside(become, work))
    this.#shells.add(shell)
    return shell
  }

  /** All who need to stop a command at one time share one shell, which does not wait for a place in the pool. */
  async #aside(become: Become | undefined, work: (shell: Shell) => Promise<void>): Promise<void> {
    const key = keyOf(become)
    const aside = this.#asides.get(key) ?? { lease: this.#leaseAside(become), users: 0 }
    this.#asides.set(key, aside)
    aside.users++
    let lease: Lease | undefined
    try {
      lease = await aside.lease
      await work(lease.shell)
    } finally {
      if (--aside.users === 0) {
        this.#asides.delete(key)
        lease?.release()
      }
    }
  }

  async #leaseAside(become: Become | undefined): Promise<Lease> {
    try {
      const shell = await this.#start(this.link, become)
      return { shell, release: () => void this.#close(shell) }
    } catch (error) {
      if (!(error instanceof ChannelRefused)) throw error
    }
    const spare = new ShellPool(await this.#options.spareLink(), this.#options)
    const { shell } = await spare.lease(become).catch(async (error) => {
      await spare.close()
      throw error
    })
    return { shell, release: () => void spare.close() }
  }

  #takeBack(key: string, shell: FramedShell, generation: number): void {
    if (!shell.alive || generation !== this.#generation) {
      this.#discard(shell)
      return
    }
    this.#idle.push({ key, shell })
    this.#free()
  }

  #discard(shell: FramedShell): void {
    void this.#close(shell).then(() => this.#free())
  }

  async #close(shell: FramedShell): Promise<void> {
    await shell.close()
    this.#shells.delete(shell)
  }

  #free(): void {
    this.#busy--
    const next = this.#waiting.shift()
    if (next) next()
    else if (this.#busy === 0) this.#whenIdle?.()
  }
}
