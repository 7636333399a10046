import type { ChildProcessWithoutNullStreams } from 'node:child_process'
import type { Unreachable } from '../core/errors.ts'
import type { Channel } from './link.ts'
import { LAST_OUTPUT_MS } from './link.ts'

/** A process on this machine as a channel. `linkFailure` tells from its exit status whether the link was lost. */
export function channelOfChild(
  child: ChildProcessWithoutNullStreams,
  linkFailure: (status: number | null) => Promise<Unreachable | undefined> = async () => undefined,
): Channel {
  const { stdin, stdout, stderr } = child
  // A write to a program that has ended is reported through `ended`.
  stdin.on('error', () => {})
  const close = () => {
    for (const stream of [stdin, stdout, stderr]) stream.destroy()
    child.unref()
  }
  const ended = new Promise<Unreachable | undefined>((resolve) => {
    // Its children may hold the pipes open for ever.
    child.once('exit', () => setTimeout(close, LAST_OUTPUT_MS).unref())
    child.once('error', () => resolve(undefined))
    child.once('close', (status) => resolve(linkFailure(status)))
  })
  return { stdin, stdout, stderr, ended, close }
}
