// The thread that owns a `Peer`'s process, and so hears it even while the main thread blocks. It has a bundle of its own.
import { spawn } from 'node:child_process'
import { createInterface } from 'node:readline'
import type { Duplex } from 'node:stream'
import { workerData } from 'node:worker_threads'
import { codeOf } from '../core/errors.ts'
import { PEER_CELL, type PeerData, type PeerNews } from './peer-messages.ts'

const KEPT_STDERR = 8192
/** What the process started may hold its stderr open, so its last words are waited for only this long. */
const LAST_WORDS_MS = 100

const { command, port, cells }: PeerData = workerData

function tell(news: PeerNews): void {
  port.postMessage(news)
  Atomics.add(cells, PEER_CELL.news, 1)
  Atomics.notify(cells, PEER_CELL.news)
}

// Descriptor 3 carries the lines, so that nothing which the process prints is taken for one.
const { program, args, cwd, env } = command
const child = spawn(program, args, { cwd, env, detached: true, stdio: ['ignore', 'ignore', 'pipe', 'pipe'] })
const link = child.stdio[3] as Duplex
let stderr = ''

Atomics.store(cells, PEER_CELL.pid, child.pid ?? 0)
child.stderr?.setEncoding('utf8').on('data', (text: string) => {
  stderr = (stderr + text).slice(-KEPT_STDERR)
})
child.on('error', (error) => tell({ code: codeOf(error), how: error.message, stderr }))
child.on('exit', (status, signal) => {
  const how = signal ? `it was ended by ${signal}` : `its status was ${status}`
  setTimeout(() => tell({ code: undefined, how, stderr }), LAST_WORDS_MS)
})
// A link that breaks is told of as the process's end.
createInterface({ input: link.on('error', () => {}) })
  .on('line', tell)
  .on('error', () => {})
port.on('message', (line: string) => link.write(`${line}\n`))
