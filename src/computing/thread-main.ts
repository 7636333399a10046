// The program of a `Thread`. It has a bundle of its own.

import { createRequire } from 'node:module'
import { workerData } from 'node:worker_threads'
import { compareSync, hashSync } from 'bcryptjs'
import { encrypt } from 'unixcrypt'
import { tryDownload } from '../http/download.ts'
import { type Command, startChild } from './child.ts'
import { firstMatches } from './first-matches.ts'
import { CELL, type Reply, type Request, SIGNALS, type ThreadData } from './messages.ts'

const { port, cells }: ThreadData = workerData

function wakeMainThread(): void {
  Atomics.add(cells, CELL.replies, 1)
  Atomics.notify(cells, CELL.replies)
}

/**
 * Node has no public way to hear SIGTERM while the main thread is busy. This asks it to do for this thread what it does
 * for that one. Should a release refuse, time limits still work, and a signal waits for the computation's end.
 */
function listen(): void {
  try {
    const { startListeningIfSignal } = createRequire(process.execPath)('internal/process/signal')
    for (const [index, name] of SIGNALS.entries()) {
      startListeningIfSignal(name)
      process.on(name, () => Atomics.compareExchange(cells, CELL.signal, 0, index + 1))
    }
  } catch {}
}

/** There is one at a time, as the main thread waits for it. */
let child: ReturnType<typeof startChild> | undefined

const JOBS = {
  listen,
  runChild(command: Command) {
    child = startChild(command)
    return child.ended
  },
  stopChild: () => child?.stop(),
  // Each match refers to the whole text, which would be copied as many times.
  firstMatches: (regex: RegExp, text: string, most: number) =>
    firstMatches(regex, text, most).map((found) => Object.assign(found, { input: '' })),
  download: tryDownload,
  shaCrypt: (password: string, setting: string) => encrypt(password, setting),
  bcrypt: (password: string, setting: string) => hashSync(password, setting),
  isBcryptOf: (password: string, hash: string) => compareSync(password, hash),
}

export type Jobs = typeof JOBS

port.on('message', async ({ id, job, args }: Request) => {
  try {
    const result = await Reflect.apply(JOBS[job as keyof Jobs], undefined, args)
    port.postMessage({ id, result } satisfies Reply)
  } catch (error) {
    port.postMessage({ id, error } satisfies Reply)
  }
  wakeMainThread()
})
wakeMainThread()
