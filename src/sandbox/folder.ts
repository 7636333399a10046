import { chmodSync, closeSync, mkdirSync, openSync, statSync } from 'node:fs'
import { join, resolve } from 'node:path'
import { stateHome } from '../config/state-home.ts'
import { MusterError, messageOf } from '../core/errors.ts'

export const SOCKET_NAME = 'control.sock'

const ELSEWHERE = 'Set XDG_STATE_HOME to a folder of your own.'
const LONGEST_SOCKET_PATH = 100

/** There is one sandbox for each state folder. */
export const sandboxFolder = (): string => resolve(stateHome(), 'sandbox')

/** Whoever can open the folder can enter every machine, and whoever owns it could pose as the sandbox. */
export function requireOwnFolder(folder: string): void {
  if (statSync(folder).uid !== process.getuid?.()) {
    throw new MusterError(`The sandbox's folder ${folder} belongs to another user`, { hint: ELSEWHERE })
  }
}

export function makePrivateFolder(folder: string): void {
  try {
    mkdirSync(folder, { recursive: true, mode: 0o700 })
  } catch (cause) {
    throw new MusterError(`Could not make the sandbox's folder: ${messageOf(cause)}`, { hint: ELSEWHERE })
  }
  requireOwnFolder(folder)
  chmodSync(folder, 0o700)
}

/** Lends a path to the folder's socket that is short enough for the system, which would cut a longer one. */
export async function withSocketPath<T>(folder: string, use: (path: string) => Promise<T>): Promise<T> {
  const path = join(folder, SOCKET_NAME)
  if (Buffer.byteLength(path) <= LONGEST_SOCKET_PATH) return use(path)
  if (process.platform !== 'linux') {
    throw new MusterError(`The path ${path} is too long for a socket`, { hint: ELSEWHERE })
  }
  const descriptor = openSync(folder, 'r')
  return use(`/proc/self/fd/${descriptor}/${SOCKET_NAME}`).finally(() => closeSync(descriptor))
}
