import { once } from 'node:events'
import { existsSync, rmSync, statSync } from 'node:fs'
import { connect, createServer, type Socket } from 'node:net'
import { join } from 'node:path'
import { codeOf } from '../core/errors.ts'
import { requireOwnFolder, SOCKET_NAME, withSocketPath } from './folder.ts'

/** A connection to the folder's sandbox, if one is running. */
export async function connectToSandbox(folder: string): Promise<Socket | undefined> {
  if (!existsSync(folder)) return undefined
  requireOwnFolder(folder)
  try {
    return await withSocketPath(folder, async (path) => {
      const socket = connect(path)
      await once(socket, 'connect')
      return socket.on('error', () => {})
    })
  } catch (error) {
    if (codeOf(error) === 'ENOENT' || codeOf(error) === 'ECONNREFUSED') return undefined
    throw error
  }
}

export interface Claim {
  /** False once the socket, or its folder, has been removed. */
  held(): boolean
  release(): void
}

/** Becomes the folder's one sandbox, unless another is. */
export async function claimSocket(folder: string, accept: (socket: Socket) => void): Promise<Claim | undefined> {
  const file = join(folder, SOCKET_NAME)
  const inode = () => statSync(file, { throwIfNoEntry: false })?.ino
  try {
    const server = createServer({ allowHalfOpen: true }, accept)
    await withSocketPath(folder, (path) => once(server.listen({ path, backlog: 4096 }), 'listening'))
  } catch (error) {
    if (codeOf(error) !== 'EADDRINUSE') throw error
    const found = inode()
    const other = await connectToSandbox(folder)
    if (other) return void other.destroy()
    // Left by one that was killed.
    if (inode() === found) rmSync(file, { force: true })
    return claimSocket(folder, accept)
  }
  const own = inode()
  const held = () => inode() === own
  return { held, release: () => held() && rmSync(file) }
}
