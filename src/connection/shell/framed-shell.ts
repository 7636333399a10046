import { randomBytes } from 'node:crypto'
import type { Writable } from 'node:stream'
import { onAbort, unlessAborted } from '../../core/abort.ts'
import { MusterError } from '../../core/errors.ts'
import type { Completed, RunOptions, Shell } from '../connection.ts'
import type { Channel } from '../link.ts'
import type { Script } from '../script.ts'
import { Feeder } from './feeder.ts'
import { frameSplitter } from './frames.ts'
import { killRelays, killShell } from './processes.ts'
import { Reply, type Stream } from './reply.ts'
import { greeting, isStreamed, request } from './request.ts'

/** How long children of a finished command may go on adding to its output. */
const DRAIN_MS = 500
const KILL_DEADLINE_MS = 5000
const CLOSE_DEADLINE_MS = 2000

/** Lends another shell of the same user, from which a busy one can be stopped. */
export type Aside = (work: (shell: Shell) => Promise<void>) => Promise<void>

interface Pending {
  readonly options: RunOptions
  readonly reply: Reply
  readonly feeder: Feeder | undefined
  exitedStreams: number
  drainTimer?: NodeJS.Timeout
  settle(failure?: { reason: unknown }): void
}

/** One long-lived `sh`, which runs scripts in the order they are sent. Aborting any of them ends it and them all. */
export class FramedShell implements Shell {
  readonly #marker = `@${randomBytes(12).toString('hex')}`
  readonly #channel: Channel
  readonly #aside: Aside
  readonly #pid: Promise<number>
  /** For each stream, the scripts whose end it has yet to show. */
  readonly #awaited: Record<Stream, Pending[]> = { stdout: [], stderr: [] }
  readonly #unsettled = new Set<Pending>()
  #killed = Promise.resolve()
  #unsent = greeting(this.#marker)
  #failure: { reason: unknown } | undefined

  constructor(channel: Channel, aside: Aside) {
    this.#channel = channel
    this.#aside = aside
    this.#pid = this.#listen('stdout').then(Number)
    void this.#listen('stderr')
    void channel.ended.then((lost) => {
      this.#fail(lost ?? new MusterError('the shell on the host was killed while it ran the command'))
    })
  }

  get alive(): boolean {
    return !this.#failure
  }

  /** After a script with a streamed stdin, send nothing until it has completed. */
  run(script: Script, options: RunOptions = {}): Promise<Completed> {
    return new Promise<Reply>((resolve, reject) => {
      const { signal, stdin, stdout } = options
      signal?.throwIfAborted()
      if (this.#failure) throw this.#failure.reason
      this.#send(request(this.#marker, script, options))
      const stop = (reason: unknown) => void this.abort(reason)
      const stopListening = onAbort(signal, stop)
      stdout?.on('error', stop)
      const pending: Pending = {
        options,
        reply: new Reply(options),
        feeder: isStreamed(stdin) ? new Feeder(stdin, this.#channel.stdin, stop) : undefined,
        exitedStreams: 0,
        settle: (failure) => {
          this.#unsettled.delete(pending)
          stopListening()
          stdout?.off('error', stop)
          clearTimeout(pending.drainTimer)
          pending.feeder?.close()
          if (failure) reject(failure.reason)
          else resolve(pending.reply)
        },
      }
      this.#unsettled.add(pending)
      this.#awaited.stdout.push(pending)
      this.#awaited.stderr.push(pending)
    }).then((reply) => reply.complete(options))
  }

  /** Kills what is running, then rejects everything that was sent. */
  abort(reason: unknown): Promise<void> {
    if (!this.#failure) this.#killed = this.#kill(reason)
    return this.#killed
  }

  async #kill(reason: unknown): Promise<void> {
    this.#failure = { reason }
    this.#channel.stdout.resume()
    if (this.#unsettled.size > 0) {
      const killed = this.#pid.then((pid) => this.#aside((shell) => killShell(shell, pid)))
      // On a dead link nothing can be killed, and the caller must still hear back.
      await unlessAborted(killed, AbortSignal.timeout(KILL_DEADLINE_MS)).catch(() => {})
    }
    this.#channel.close()
    for (const pending of this.#unsettled) pending.settle(this.#failure)
  }

  /** Resolves once its channel is free again. */
  async close(): Promise<void> {
    this.#channel.stdin.end()
    // A child that was left behind may keep it from ever ending.
    await unlessAborted(this.#channel.ended, AbortSignal.timeout(CLOSE_DEADLINE_MS)).catch(() => this.#channel.close())
  }

  #fail(reason: unknown): void {
    if (this.#failure) return
    this.#failure = { reason }
    this.#channel.close()
    for (const pending of this.#unsettled) pending.settle(this.#failure)
  }

  /** Requests made in one turn of the event loop leave in one packet. */
  #send(text: string): void {
    this.#unsent += text
    process.nextTick(() => {
      if (this.#unsent && this.alive) this.#channel.stdin.write(this.#unsent)
      this.#unsent = ''
    })
  }

  /** Resolves with the value of the greeting. */
  #listen(stream: Stream): Promise<string> {
    return new Promise((greeted) => {
      let started = false
      const current = () => (started && this.alive ? this.#awaited[stream][0] : undefined)
      const split = frameSplitter(this.#marker, {
        data: (bytes) => {
          const pending = current()
          pending?.options.listener?.(stream, bytes)
          if (stream === 'stdout' && pending?.options.stdout) this.#forward(bytes, pending.options.stdout)
          else pending?.reply.add(stream, bytes)
        },
        note: (word, value) => {
          const pending = current()
          if (pending) return this.#hear(pending, stream, word, value)
          started = true
          greeted(value)
        },
      })
      this.#channel[stream].on('data', split).resume()
    })
  }

  #forward(bytes: Buffer, sink: Writable): void {
    const source = this.#channel.stdout
    if (sink.destroyed) return void this.abort(sink.errored ?? new MusterError('the output had nowhere to go'))
    if (sink.write(bytes) || source.isPaused()) return
    const resume = () => {
      sink.off('drain', resume).off('close', resume).off('finish', resume)
      source.resume()
    }
    source.pause()
    sink.on('drain', resume).on('close', resume).on('finish', resume)
  }

  #hear(pending: Pending, stream: Stream, word: string, value: string): void {
    if ((word === 'status' || word === 'end') && value) pending.reply.status = Number(value)
    if (word === 'exited' && ++pending.exitedStreams === 2) {
      pending.drainTimer = setTimeout(() => this.#stopDraining(pending), DRAIN_MS)
    }
    pending.feeder?.hear(word, value)
    if (word !== 'end') return
    this.#awaited[stream].shift()
    if (this.#awaited[stream === 'stdout' ? 'stderr' : 'stdout'].includes(pending)) return
    if (pending.feeder) this.#channel.stdin.write(`${this.#marker}\n`)
    pending.settle()
  }

  #stopDraining(pending: Pending): void {
    // The reply's end may be here already, behind output that its reader is slow to take.
    if (this.#channel.stdout.isPaused()) return void pending.drainTimer?.refresh()
    const stillWanted = () => this.#unsettled.has(pending)
    this.#pid
      .then((pid) => this.#aside((shell) => killRelays(shell, pid, stillWanted)))
      .catch((error) => stillWanted() && this.#fail(error))
  }
}
