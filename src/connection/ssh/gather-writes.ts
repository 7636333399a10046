import type { Duplex } from 'node:stream'

/** ssh2 writes each packet in three or four pieces, and each would leave as a segment. This sends all that is ready as one. */
export function gatherWrites(socket: Duplex): void {
  const write = socket.write
  socket.write = (...args: unknown[]) => {
    if (socket.writableCorked === 0) {
      socket.cork()
      process.nextTick(() => socket.uncork())
    }
    return Reflect.apply(write, socket, args)
  }
}
