import { isIP } from 'node:net'
import { MusterError, messageOf } from '../../core/errors.ts'
import { readRange } from './declaration.ts'

/** This machine's address as the internet sees it, as a range of one. */
export async function callerRange(
  signal: AbortSignal,
  url = process.env.MUSTER_CHECKIP_URL || 'https://checkip.amazonaws.com/',
) {
  try {
    const response = await fetch(url, {
      signal: AbortSignal.any([signal, AbortSignal.timeout(5000)]),
      redirect: 'error',
    })
    const address = (await response.text()).trim()
    if (!response.ok || !isIP(address)) {
      throw new Error(response.ok ? 'its answer is not an address' : `HTTP ${response.status}`)
    }
    return readRange(address)
  } catch (error) {
    signal.throwIfAborted()
    const cause = error instanceof Error && error.cause ? error.cause : error
    throw new MusterError(`cannot learn this machine's public address from ${url}: ${messageOf(cause)}`, {
      hint: 'Say who may reach SSH in the stack file, as in "ssh_from: 203.0.113.0/24".',
      cause,
    })
  }
}
