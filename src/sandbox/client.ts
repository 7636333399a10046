// Starts, finds and stops the sandbox's background process.
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { closeSync, openSync } from 'node:fs'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { isDeepStrictEqual } from 'node:util'
import type { Dialer } from '../core/dialer.ts'
import { MusterError } from '../core/errors.ts'
import { connectToSandbox } from './control-socket.ts'
import { sandboxDialer } from './dialer.ts'
import { makePrivateFolder, sandboxFolder } from './folder.ts'
import { DEFAULT_SETTINGS, receive, type Settings, type Started, type Status, send } from './protocol.ts'

export interface Sandbox {
  readonly endpoint: string
  readonly dialer: Dialer
  /** Stable for as long as the sandbox's data lives. */
  readonly stateKey: string
}

export async function openSandbox({
  start,
  folder = sandboxFolder(),
}: {
  start: boolean
  folder?: string
}): Promise<Sandbox> {
  const status = (await sandboxStatus(folder)) ?? (start ? await startSandbox(DEFAULT_SETTINGS, folder) : undefined)
  if (!status) {
    throw new MusterError('The sandbox is not running, so it holds nothing', {
      hint: 'Start it with `muster up --sandbox FILE` or `muster sandbox start`.',
    })
  }
  return { endpoint: status.endpoint, stateKey: status.stateKey, dialer: sandboxDialer(folder) }
}

export async function sandboxStatus(folder = sandboxFolder()): Promise<Status | undefined> {
  const socket = await connectToSandbox(folder)
  return socket && receive<Status>(send(socket, { ask: 'status' })).finally(() => socket.destroy())
}

/** Waits until the sandbox and its machines have gone, and gives its last status, if it was running. */
export async function stopSandbox(folder = sandboxFolder()): Promise<Status | undefined> {
  const socket = await connectToSandbox(folder)
  if (!socket) return undefined
  const closed = new Promise((resolve) => socket.once('close', resolve))
  const status = await receive<Status>(send(socket, { ask: 'stop' }))
  socket.resume()
  await closed
  return status
}

/** Gives the status of the folder's sandbox, which is another's if that one started first. */
async function startSandbox(settings: Settings, folder = sandboxFolder()): Promise<Status> {
  makePrivateFolder(folder)
  const logFile = join(folder, 'log')
  const log = openSync(logFile, 'w', 0o600)
  // The bundler puts it beside this code. It gets none of the user's environment, which holds credentials.
  const entry = fileURLToPath(new URL('sandbox.js', import.meta.url))
  const daemon = spawn(process.execPath, [entry, folder, JSON.stringify(settings)], {
    cwd: '/',
    env: { HOME: process.env.HOME },
    detached: true,
    stdio: ['ignore', log, log, 'ipc'],
  })
  closeSync(log)

  const ended = once(daemon, 'exit').then(() => undefined)
  const told = once(daemon, 'message').then(([started]): Started => started)
  const started = await Promise.race([told, once(daemon, 'disconnect').then(() => ended)])
  if (started?.outcome === 'serving') daemon.unref()
  else await ended
  if (daemon.connected) daemon.disconnect()
  if (started?.outcome === 'refused') throw new MusterError(started.message, { hint: started.hint })
  const status = started && (await sandboxStatus(folder))
  if (!status) throw new MusterError('The sandbox ended as it started', { hint: `See ${logFile}.` })
  return status
}

/** Starts the sandbox, or finds it running with the given settings. */
export async function ensureSandbox(given: Partial<Settings>, folder = sandboxFolder()): Promise<Status> {
  const status = (await sandboxStatus(folder)) ?? (await startSandbox({ ...DEFAULT_SETTINGS, ...given }, folder))
  if (isDeepStrictEqual({ ...status.settings, ...given }, status.settings)) return status
  throw new MusterError('The sandbox is already running with other settings', {
    hint: 'See them with `muster sandbox status`. To change them, first run `muster sandbox stop`, which discards its instances.',
  })
}
