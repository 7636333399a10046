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
import { excuseFor } from './excuses.ts'
import { makePrivateFolder, sandboxFolder } from './folder.ts'
import {
  DEFAULT_SETTINGS,
  type Incident,
  type Request,
  receive,
  type Settings,
  type Started,
  type Status,
  send,
} from './protocol.ts'

export interface Sandbox {
  readonly endpoint: string
  readonly dialer: Dialer
  /** Stable for as long as the sandbox's data lives. */
  readonly stateKey: string
  /** Where a port of a load balancer answers on this computer. */
  localUrl(name: string, port: number): Promise<string | undefined>
  /** Stops following it, once all its incidents have been told. */
  close(): Promise<void>
}

interface Opening {
  readonly internet: boolean
  /** Hears each incident that comes about from now on, once. */
  tell(incident: Incident): void
}

const FOLLOW_EVERY_MS = 1000

/** Starts it if it is not running. */
export async function openSandbox({ internet, tell }: Opening, folder = sandboxFolder()): Promise<Sandbox> {
  let status = (await sandboxStatus(folder)) ?? (await startSandbox(DEFAULT_SETTINGS, folder))
  if (internet) status = await openInternet(folder)
  const past = status.incidents?.at(-1)?.number ?? 0
  const told = new Set<string>()

  async function refresh(): Promise<void> {
    status = (await sandboxStatus(folder).catch(() => undefined)) ?? status
    for (const incident of status.incidents ?? []) {
      if (incident.number <= past || told.has(incident.message)) continue
      told.add(incident.message)
      tell(incident)
    }
  }
  const following = status.incidents && setInterval(refresh, FOLLOW_EVERY_MS).unref()

  return {
    endpoint: status.endpoint,
    stateKey: status.stateKey,
    dialer: { ...sandboxDialer(folder), excuse: (module, said) => excuseFor(status, module, said) },
    localUrl: (name, port) => refresh().then(() => status.urls?.[`${name}:${port}`]),
    async close() {
      clearInterval(following)
      if (following) await refresh()
    },
  }
}

/** For as long as the sandbox runs. It goes through this process's proxies, if it has any. */
export async function openInternet(folder = sandboxFolder()): Promise<Status> {
  const variable = (name: string) => process.env[name] || process.env[name.toUpperCase()]
  const proxies = { http: variable('http_proxy'), https: variable('https_proxy'), except: variable('no_proxy') }
  const odd = [proxies.http, proxies.https].map((each) => /^(?!https?:)(\w+):\/\//i.exec(each ?? '')?.[1]).find(Boolean)
  if (odd) {
    throw new MusterError(`The sandbox cannot go through a ${odd} proxy`, {
      hint: 'For this command, unset http_proxy and https_proxy, or have them name an HTTP proxy.',
    })
  }
  const status = await ask({ ask: 'internet', proxies }, folder)
  if (status?.internet) return status
  const why = status?.machines === 'none' ? 'it has no machines' : 'an earlier release started it'
  throw new MusterError(`The running sandbox cannot take --internet: ${why}`, {
    hint: 'Run `muster sandbox stop`, which discards its instances, and then this command again.',
  })
}

export const sandboxStatus = (folder = sandboxFolder()) => ask({ ask: 'status' }, folder)

async function ask(request: Request, folder: string): Promise<Status | undefined> {
  const socket = await connectToSandbox(folder)
  return socket && receive<Status>(send(socket, request)).finally(() => socket.destroy())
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
    env: { HOME: process.env.HOME, PATH: process.env.PATH, SUDO_UID: process.env.SUDO_UID },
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
