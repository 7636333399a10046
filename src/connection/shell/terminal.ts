import { randomBytes } from 'node:crypto'
import { MusterError } from '../../core/errors.ts'
import type { Channel, Link } from '../link.ts'
import { loginCommand } from './login-command.ts'

// Children of the program must outlive the terminal, whose closing sends SIGHUP to all that is still in its session.
export const DETACHED_SHELL = '$(setsid -w true 2>/dev/null && echo setsid -w) /bin/sh'

/**
 * Starts a program that has a terminal but does not talk through it, since a terminal would alter bytes and merge
 * stdout with stderr. One channel holds the terminal; another carries the three streams, through named pipes.
 */
export async function openWithTerminal(link: Link, words: readonly string[]): Promise<Channel> {
  const folder = `/tmp/muster-${randomBytes(12).toString('hex')}`
  const relay = `mkdir -m 700 "$0" && cd "$0" && mkfifo in out err || exit; echo "$0"; exec 3<&0
    cat <&3 >in & exec 4<out 5<err; rm -r "$0"; cat <&5 >&2 & cat <&4; wait $!`.replace(/\n */, '; ')
  const streams = await link.open(loginCommand(['/bin/sh', '-c', relay, folder]))
  try {
    await announced(streams, folder)
    const attach = ['/bin/sh', '-c', 'exec "$@" <"$0/in" >"$0/out" 2>"$0/err"', folder, ...words]
    const holder = await link.open(loginCommand(attach), { terminal: true })
    holder.stdout.resume()
    holder.stderr.resume()
    const close = () => {
      streams.close()
      holder.close()
    }
    return { ...streams, close, ended: streams.ended.finally(close) }
  } catch (error) {
    streams.close()
    // Lets the first channel's wait for the other end finish, so that it removes the pipes.
    await link.open(loginCommand(['/bin/sh', '-c', ': <"$0/in" >"$0/out" 2>"$0/err"', folder])).catch(() => {})
    throw error
  }
}

function announced(channel: Channel, folder: string): Promise<void> {
  return new Promise((resolve, reject) => {
    let heard = ''
    const hear = (chunk: Buffer) => {
      heard = heard.slice(-folder.length) + chunk.toString()
      if (!heard.includes(`${folder}\n`)) return
      // The program may speak before its reader is there, and a flowing stream would drop that.
      channel.stdout.pause().off('data', hear)
      resolve()
    }
    channel.stdout.on('data', hear)
    void channel.ended.then((lost) => {
      reject(lost ?? new MusterError('sudo demands a terminal, and the pipes for that cannot be made in /tmp'))
    })
  })
}
