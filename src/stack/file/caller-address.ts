import { isIP } from 'node:net'
import { MusterError, messageOf } from '../../core/errors.ts'
import { downloadText } from '../../http/download.ts'
import { readRange } from './ports.ts'

/** This machine's address as the internet sees it, as a range of one. */
export async function callerRange(
  signal: AbortSignal,
  url = process.env.MUSTER_CHECKIP_URL || 'https://checkip.amazonaws.com/',
) {
  try {
    const address = (await downloadText({ url, seconds: 5, signal })).trim()
    if (!isIP(address)) throw new Error('its answer is not an address')
    return readRange(address)
  } catch (cause) {
    signal.throwIfAborted()
    throw new MusterError(`cannot learn this machine's public address from ${url}: ${messageOf(cause)}`, {
      hint: 'Say who may reach SSH in the stack file, as in "ssh_from: 203.0.113.0/24".',
      cause,
    })
  }
}
