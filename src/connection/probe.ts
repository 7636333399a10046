import type { Duplex } from 'node:stream'
import { unlessAborted, withDeadline } from '../core/abort.ts'
import type { Dialer } from '../core/dialer.ts'
import { codeOf, MusterError, messageOf } from '../core/errors.ts'

export type Probe =
  | { readonly open: true; readonly text: string }
  | { readonly open: false; readonly stage: 'no route' | 'refused' | 'banner'; readonly detail: string }

export interface ProbeOptions {
  readonly signal: AbortSignal
  readonly timeoutSeconds: number
  /** The port counts as open only once what it has sent passes this test. */
  readonly until?: ((text: string) => boolean) | undefined
}

const REMEMBERED_CHARACTERS = 64 * 1024

const DIAL_ERRORS: Record<string, string> = {
  ECONNREFUSED: 'connection refused',
  EHOSTUNREACH: 'no route to host',
  ENETUNREACH: 'network is unreachable',
  ENOTFOUND: 'the name does not resolve',
  EAI_AGAIN: 'the name does not resolve',
  ETIMEDOUT: 'connection timed out',
}

export function dialFailure(error: unknown): { stage: 'no route' | 'refused'; detail: string } {
  const code = codeOf(error) ?? ''
  return { stage: code === 'ECONNREFUSED' ? 'refused' : 'no route', detail: DIAL_ERRORS[code] ?? messageOf(error) }
}

/** One attempt to connect to a port. Rejects only when the signal aborts, or the dialer forbids the address. */
export async function probePort(dialer: Dialer, host: string, port: number, options: ProbeOptions): Promise<Probe> {
  const { signal, timeoutSeconds, until } = options
  const expired = () => new Error(`no answer in ${timeoutSeconds} s`)
  let socket: Duplex | undefined
  try {
    return await withDeadline({ seconds: timeoutSeconds, signal, expired }, async (signal) => {
      socket = await dialer.dial(host, port, { purpose: 'other', signal })
      socket.on('error', () => {})
      return { open: true, text: until ? await unlessAborted(readUntil(socket, until), signal) : '' }
    })
  } catch (error) {
    signal.throwIfAborted()
    if (error instanceof MusterError) throw error
    return { open: false, ...(socket ? { stage: 'banner', detail: messageOf(error) } : dialFailure(error)) }
  } finally {
    socket?.destroy()
  }
}

async function readUntil(socket: Duplex, until: (text: string) => boolean): Promise<string> {
  let text = ''
  for await (const chunk of socket.setEncoding('utf8')) {
    text = text.slice(-REMEMBERED_CHARACTERS) + chunk
    if (until(text)) return text
  }
  throw new Error('the connection was closed before the expected text came')
}
