import { randomBytes } from 'node:crypto'
import { unlessAborted, withDeadline } from '../../core/abort.ts'
import { MusterError } from '../../core/errors.ts'
import type { Become } from '../connection.ts'
import { type Channel, type Link, LoginFailure } from '../link.ts'
import { escalation, missingPassword, refusal, wrongPassword } from './become.ts'
import { loginCommand } from './login-command.ts'
import { DETACHED_SHELL, openWithTerminal } from './terminal.ts'

const REMEMBERED_CHARACTERS = 2000

export interface StartOptions {
  readonly become: Become | undefined
  /** For a sudo with `requiretty`. */
  readonly terminal: boolean
  readonly timeoutSeconds: number
}

/** Starts `sh` on the host, and resolves once it is `sh`, not sudo or an rc file, that reads the channel. */
export async function startShell(link: Link, { become, terminal, timeoutSeconds }: StartOptions): Promise<Channel> {
  // The shell announces itself unasked, which costs no round trip. The two halves keep an echoed command from matching.
  const nonce = randomBytes(6).toString('hex')
  // `read` takes the password if nothing else did, so that it is never run as a command.
  const shellCode = `echo muster ""${nonce}; read line; exec ${terminal ? DETACHED_SHELL : '/bin/sh'}`
  const shellWords = ['/bin/sh', '-c', shellCode]
  const escalate = become && escalation(become, shellWords)
  const words = escalate?.words ?? shellWords
  const channel = await (terminal ? openWithTerminal(link, words) : link.open(loginCommand(words)))

  const heard = { stdout: '', stderr: '' }
  let passwordSent = false
  const said = () => (heard.stderr.trim() || heard.stdout.trim()).split('\n').slice(-5).join('\n')
  const listeners: (() => void)[] = []
  const started = new Promise<void>((resolve, reject) => {
    const answer = (asker: Become) => {
      if (!asker.password) return reject(missingPassword(asker))
      if (passwordSent) return reject(wrongPassword(asker))
      passwordSent = true
      heard.stderr = ''
      channel.stdin.write(`${asker.password}\n`)
    }
    for (const stream of ['stdout', 'stderr'] as const) {
      const hear = (chunk: Buffer) => {
        const text = heard[stream] + chunk.toString()
        heard[stream] = text.slice(-REMEMBERED_CHARACTERS)
        if (text.includes(`muster ${nonce}\n`)) resolve()
        else if (become && stream === 'stderr' && escalate?.prompt?.test(text)) answer(become)
      }
      channel[stream].on('data', hear).resume()
      listeners.push(() => channel[stream].off('data', hear))
    }
    void channel.ended.then((lost) => {
      reject(
        lost ??
          (become ? refusal(become, said(), { passwordSent, terminal }) : noShell(said() || 'it ended without a word')),
      )
    })
  })

  const expired = () => {
    const detail = `no answer in ${timeoutSeconds} s${said() && `, after: ${said()}`}`
    return become ? new MusterError(`cannot become ${become.user} with ${become.method}: ${detail}`) : noShell(detail)
  }
  try {
    await withDeadline({ seconds: timeoutSeconds, expired }, (signal) => unlessAborted(started, signal))
    return channel
  } catch (error) {
    channel.close()
    throw error
  } finally {
    for (const stopListening of listeners) stopListening()
  }
}

// An EC2 image says this to root, and no waiting changes it.
const noShell = (detail: string) =>
  new LoginFailure(/Please login as/.test(detail) ? 'set-up' : 'login', `logged in, but no shell started: ${detail}`)
