import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { type Duplex, PassThrough } from 'node:stream'
import { buffer } from 'node:stream/consumers'
import type { Completed, Shell } from '../../../connection/connection.ts'
import { sh } from '../../../connection/script.ts'
import { codeOf, TaskFailure } from '../../../core/errors.ts'

/** Stands for the host in rsync's arguments. */
export const THE_HOST = 'host:'

// rsync starts this in place of ssh. It says on descriptor 4 what is to run on the host, and relays through 3.
// Like ssh, it ends when the host's side does.
const RELAY = 'sh -c \'printf "%s\\0" "$*" >&4; exec 4<&0; cat <&4 >&3 & exec cat <&3\''

async function commandFrom(stream: Duplex): Promise<string | undefined> {
  let text = ''
  for await (const chunk of stream.setEncoding('utf8')) {
    text += chunk
    if (text.endsWith('\0')) return text.slice(0, -1)
  }
  return undefined
}

async function serve(shell: Shell, data: Duplex, control: Duplex): Promise<Completed | undefined> {
  try {
    const command = await commandFrom(control)
    if (!command) return undefined
    // The shell destroys a stdin that is no longer read, which must not end the output too.
    return await shell.run(sh`exec /bin/sh -c ${command}`, { stdin: data.pipe(new PassThrough()), stdout: data })
  } finally {
    data.unpipe().end().resume()
  }
}

/**
 * Runs the controller's rsync against the host's through muster's own connection,
 * so that passwords, jump hosts, `become` and the sandbox work as for any other task.
 */
export async function rsyncThrough(
  shell: Shell,
  args: readonly string[],
  cwd: string,
  signal: AbortSignal,
): Promise<Completed> {
  const child = spawn('rsync', [`--rsh=${RELAY}`, '--blocking-io', ...args], {
    cwd,
    signal,
    stdio: ['ignore', 'pipe', 'pipe', 'pipe', 'pipe'],
  })
  const [, out, err, data, control] = child.stdio as unknown as [null, Duplex, Duplex, Duplex, Duplex]
  // When either side breaks off, its exit status tells more than the broken pipe does.
  data.on('error', () => {})
  try {
    const [[status], stdout, stderr, remote] = await Promise.all([
      once(child, 'exit'),
      buffer(out),
      buffer(err),
      serve(shell, data, control),
    ])
    return { status: status ?? 1, stdout, stderr: Buffer.concat([remote?.stderr ?? Buffer.alloc(0), stderr]) }
  } catch (error) {
    signal.throwIfAborted()
    if (codeOf(error) === 'ENOENT') {
      throw new TaskFailure('the controller has no rsync', {}, { hint: 'Install it, or use copy.' })
    }
    throw error
  } finally {
    child.kill()
    data.destroy()
  }
}
