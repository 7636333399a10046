import { createRequire } from 'node:module'
import type { MessagePort, Worker } from 'node:worker_threads'
import { MusterError } from '../core/errors.ts'
import { CELL, type Reply, type Request, SIGNALS, type ThreadData } from './messages.ts'
import type { Jobs } from './thread-main.ts'

const PATIENCE_MS = 20
const LONGEST_START_MS = 60_000

// Most runs start no thread, and need not load this.
const threads = (): typeof import('node:worker_threads') => require('node:worker_threads')

/** A worker thread that the main one waits for without returning to its event loop. */
export class Thread {
  readonly #worker: Worker
  readonly #port: MessagePort
  readonly #cells = new Int32Array(new SharedArrayBuffer(8))
  readonly #made = performance.now()
  #calls = 0

  constructor() {
    const { port1, port2 } = new (threads().MessageChannel)()
    this.#port = port1
    this.#worker = new (threads().Worker)(createRequire(import.meta.url).resolve('#thread'), {
      workerData: { port: port2, cells: this.#cells } satisfies ThreadData,
      transferList: [port2],
      // See `listen`.
      execArgv: ['--expose-internals'],
    })
    // A thread that fails to start is reported by `call`.
    this.#worker.on('error', () => {}).unref()
  }

  get signalHeard(): (typeof SIGNALS)[number] | undefined {
    return SIGNALS[Atomics.load(this.#cells, CELL.signal) - 1]
  }

  /** `meanwhile` is called many times a second, and may end the wait by throwing. The job then goes on. */
  call<Job extends keyof Jobs>(job: Job, args: Parameters<Jobs[Job]>, meanwhile?: () => void) {
    const id = ++this.#calls
    this.#port.postMessage({ id, job, args } satisfies Request)
    for (;;) {
      const replies = Atomics.load(this.#cells, CELL.replies)
      const reply: Reply | undefined = threads().receiveMessageOnPort(this.#port)?.message
      if (reply?.id === id) {
        if ('error' in reply) throw reply.error
        return reply.result as Awaited<ReturnType<Jobs[Job]>>
      }
      if (replies === 0 && performance.now() - this.#made > LONGEST_START_MS) {
        throw new MusterError('a helper thread did not start', { hint: 'Check the limits on memory and processes.' })
      }
      if (!reply) Atomics.wait(this.#cells, CELL.replies, replies, PATIENCE_MS)
      meanwhile?.()
    }
  }

  /** Ends it even in the middle of a regular expression. */
  end(): void {
    void this.#worker.terminate()
  }
}
