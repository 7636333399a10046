// A long-lived process that a computation talks to, by waiting or by blocking. Each line is "TALK TEXT".
import { createRequire } from 'node:module'
import { MessageChannel, type MessagePort, receiveMessageOnPort, Worker } from 'node:worker_threads'
import { unlessAborted } from '../core/abort.ts'
import type { Command } from './child.ts'
import { heed, listeningThread } from './heed.ts'
import { PEER_CELL, type PeerData, type PeerEnd, type PeerNews } from './peer-messages.ts'

const PATIENCE_MS = 20

/** One exchange of lines. Several may go on at once. */
export interface Talk {
  say(text: string): void
  /** Holds up every host. A signal or the task's time limit ends the wait. */
  hearNow(): PeerNews
  hear(signal: AbortSignal | undefined): Promise<PeerNews>
  close(): void
}

export function signalGroup(pid: number, signal: NodeJS.Signals): void {
  try {
    if (pid > 0) process.kill(-pid, signal)
  } catch {
    // It has ended already.
  }
}

export class Peer {
  readonly #port: MessagePort
  readonly #cells = new Int32Array(new SharedArrayBuffer(8))
  readonly #talks = new Map<string, { readonly lines: string[]; wake?: () => void }>()
  readonly #kill = () => signalGroup(Atomics.load(this.#cells, PEER_CELL.pid), 'SIGKILL')
  #opened = 0
  #end: PeerEnd | undefined

  constructor(command: Command) {
    const { port1, port2 } = new MessageChannel()
    this.#port = port1.on('message', (news: PeerNews) => this.#take(news))
    new Worker(createRequire(import.meta.url).resolve('#peer'), {
      workerData: { command, port: port2, cells: this.#cells } satisfies PeerData,
      transferList: [port2],
    })
      .on('error', (error) => this.end(error.message))
      .unref()
    process.on('exit', this.#kill)
  }

  get hasEnded(): boolean {
    return this.#end !== undefined
  }

  /** Ends the process and what it started. Each open talk hears `how`. */
  end(how: string): void {
    this.#take({ code: undefined, how, stderr: '' })
  }

  open(): Talk {
    const id = String(++this.#opened)
    const talk: { lines: string[]; wake?: () => void } = { lines: [] }
    const next = () => talk.lines.shift() ?? this.#end
    this.#talks.set(id, talk)
    return {
      say: (text) => this.#port.postMessage(`${id} ${text}`),
      hearNow: () => this.#blockUntil(next),
      async hear(signal) {
        for (;;) {
          const news = next()
          if (news !== undefined) return news
          const woken = new Promise<void>((resolve) => {
            talk.wake = resolve
          })
          await unlessAborted(woken, signal)
        }
      },
      close: () => void this.#talks.delete(id),
    }
  }

  #blockUntil(next: () => PeerNews | undefined): PeerNews {
    for (;;) {
      const told = Atomics.load(this.#cells, PEER_CELL.news)
      const received = receiveMessageOnPort(this.#port)
      if (received) this.#take(received.message)
      const news = next()
      if (news !== undefined) return news
      if (!received) Atomics.wait(this.#cells, PEER_CELL.news, told, PATIENCE_MS)
      listeningThread()
      heed()
    }
  }

  #take(news: PeerNews): void {
    if (typeof news === 'string') {
      const space = news.indexOf(' ')
      const talk = this.#talks.get(news.slice(0, space))
      talk?.lines.push(news.slice(space + 1))
      talk?.wake?.()
    } else if (!this.#end) {
      this.#end = news
      this.#kill()
      process.off('exit', this.#kill)
      this.#port.close()
      for (const talk of this.#talks.values()) talk.wake?.()
    }
  }
}
