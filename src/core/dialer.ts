import { connect } from 'node:net'
import type { Duplex } from 'node:stream'

/** Opens TCP streams from the controller. The sandbox supplies one that leads to its machines. */
export interface Dialer {
  /** True in the sandbox, where SSH must not leave through a jump host, a proxy command or the `ssh` program. */
  readonly confined: boolean
  /** Rejects with an error whose `code` is the system's, such as ECONNREFUSED. */
  dial(host: string, port: number, options: DialOptions): Promise<Duplex>
  /** A hint for a task that failed on a host with these words, if the sandbox may be why. */
  excuse?(module: string, said: string): string | undefined
}

export interface DialOptions {
  /** The sandbox refuses `ssh` to anything but its own machines. */
  readonly purpose: 'ssh' | 'other'
  /** In the sandbox, in place of a ProxyCommand. Security groups cannot tell where that would have come from. */
  readonly standsForCommand?: boolean | undefined
  /** Ends the attempt; it has no hold on a stream that is already open. */
  readonly signal: AbortSignal
}

export const directDialer: Dialer = {
  confined: false,
  dial: (host, port, { signal }) =>
    new Promise((resolve, reject) => {
      signal.throwIfAborted()
      const socket = connect({ host, port, noDelay: true })
      const abort = () => socket.destroy(signal.reason)
      signal.addEventListener('abort', abort, { once: true })
      socket.on('error', (error) => {
        signal.removeEventListener('abort', abort)
        reject(error)
      })
      socket.once('connect', () => {
        signal.removeEventListener('abort', abort)
        resolve(socket)
      })
    }),
}
