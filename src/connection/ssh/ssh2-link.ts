import type { ClientChannel, ExecOptions } from 'ssh2'
import { messageOf, type Unreachable } from '../../core/errors.ts'
import { type Channel, ChannelRefused, LAST_OUTPUT_MS, type Link, LoginFailure, SHELLS_PER_LINK } from '../link.ts'
import type { Session } from './session.ts'
import type { SshTarget } from './target.ts'

export function ssh2Link(session: Session, target: SshTarget): Link {
  let agentForward = target.forwardedAgent !== undefined

  function exec(command: string, options: ExecOptions & { agentForward: boolean }): Promise<Channel> {
    return new Promise((resolve, reject) => {
      session.client.exec(command, options, (error, stream) =>
        error ? reject(error) : resolve(channelOf(stream, session)),
      )
    })
  }

  const link: Link = {
    capacity: SHELLS_PER_LINK,
    get alive() {
      return !session.lost
    },
    async open(command, options) {
      try {
        return await exec(command, { env: target.environment, pty: options?.terminal ?? false, agentForward })
      } catch (error) {
        if (session.lost) throw session.lost
        const refusal = `${target.hostname} refused to start a shell: ${messageOf(error)}`
        if (error instanceof Error && 'reason' in error) throw new ChannelRefused(refusal)
        if (!agentForward || !refusal.includes('agent forwarding')) throw new LoginFailure('login', refusal)
        // Like ssh, go on without it where the host does not allow it.
        agentForward = false
        return link.open(command, options)
      }
    },
    close: async () => session.close(),
  }
  return link
}

function channelOf(stream: ClientChannel, session: Session): Channel {
  stream.on('error', () => {})
  const close = () => {
    stream.close()
    stream.resume().stderr.resume()
  }
  const ended = new Promise<Unreachable | undefined>((resolve) => {
    // The program's children may hold the channel open for ever.
    stream.once('exit', () => setTimeout(close, LAST_OUTPUT_MS).unref())
    stream.once('close', () => setImmediate(() => resolve(session.lost)))
  })
  return { stdin: stream, stdout: stream, stderr: stream.stderr, ended, close }
}
