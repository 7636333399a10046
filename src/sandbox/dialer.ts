import { type Dialer, type DialOptions, directDialer } from '../core/dialer.ts'
import { MusterError } from '../core/errors.ts'
import { connectToSandbox } from './control-socket.ts'
import { type Dialled, receive, send } from './protocol.ts'

/** The code tells callers that trying again is of no use. */
const refusal = (message: string, hint: string) => Object.assign(new MusterError(message, { hint }), { code: 'EPERM' })

/** Leads an instance's addresses to its machine. SSH goes nowhere else; other traffic is real, as `localhost` is. */
export function sandboxDialer(folder: string): Dialer {
  async function ask(host: string, port: number, { signal, standsForCommand: fromAnywhere }: DialOptions) {
    const socket = await connectToSandbox(folder)
    if (!socket) return undefined
    const abort = () => socket.destroy()
    signal.addEventListener('abort', abort)
    const reply = signal.aborted
      ? undefined
      : await receive<Dialled>(send(socket, { ask: 'dial', host, port, fromAnywhere }))
    signal.removeEventListener('abort', abort)
    if (reply?.outcome !== 'open') socket.destroy()
    if (!reply) signal.throwIfAborted()
    return reply && { socket, ...reply }
  }

  return {
    confined: true,
    async dial(host, port, options) {
      const reply = await ask(host, port, options)
      if (!reply) {
        throw refusal('The sandbox has stopped', 'Its instances are gone. Run the command again for a new one.')
      }
      if (reply.outcome === 'failed') throw Object.assign(new Error(reply.message), { code: reply.code })
      if (reply.outcome === 'open') return reply.socket
      if (options.purpose !== 'ssh') return directDialer.dial(host, port, options)
      throw refusal(
        `${host} is not one of the sandbox's machines`,
        'Under --sandbox, SSH reaches only the instances that were launched in the sandbox.',
      )
    },
  }
}
