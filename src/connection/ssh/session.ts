import type { Duplex } from 'node:stream'
import ssh2, { type AnyAuthMethod, type Client } from 'ssh2'
import { onAbort } from '../../core/abort.ts'
import { messageOf, Unreachable } from '../../core/errors.ts'
import { LOGIN_SECONDS, LoginFailure } from '../link.ts'
import { keyType } from './agent.ts'
import { algorithmsFor } from './algorithms.ts'
import type { Credentials } from './credentials.ts'
import { gatherWrites } from './gather-writes.ts'
import type { HostKeyPolicy } from './host-keys.ts'
import { addressOf, keepaliveOf, type SshTarget } from './target.ts'

export interface Plan {
  readonly target: SshTarget
  readonly credentials: Credentials
  readonly hostKeys: HostKeyPolicy
}

/** An SSH connection that has logged in. */
export interface Session {
  readonly client: Client
  /** Set once the connection has ended. */
  readonly lost: Unreachable | undefined
  close(): void
}

/** Logs in over an open stream, which is destroyed if that fails. An abort, too, rejects with how far it got. */
export function logIn(socket: Duplex, plan: Plan, timeoutSeconds: number, signal: AbortSignal): Promise<Session> {
  const { target, hostKeys } = plan
  const client = new ssh2.Client()
  const offers = offerer(plan)
  let hostKey: string | undefined
  let lost: Unreachable | undefined

  return new Promise((resolve, reject) => {
    const fail = (error: unknown) => {
      lost ??= new Unreachable(`lost the connection to ${addressOf(target)}: ${messageOf(error)}`)
      settle()
      reject(error instanceof Unreachable ? error : cutShort(messageOf(error)))
      socket.destroy()
    }
    const cutShort = (detail: string) =>
      hostKey
        ? new LoginFailure('login', `${addressOf(target)} ended the login: ${detail}`)
        : new LoginFailure('banner', `no SSH handshake with ${addressOf(target)}: ${detail}`)
    const deadline = (seconds: number) => setTimeout(() => fail(new Error(`no answer in ${seconds} s`)), seconds * 1000)
    let timer = deadline(timeoutSeconds)
    let stopListening = () => {}
    const settle = () => {
      clearTimeout(timer)
      stopListening()
    }
    stopListening = onAbort(signal, () => fail(new Error('no answer in time')))

    // A reset during the handshake is reported twice, so these listeners stay for good.
    client.on('error', (error) => error.level !== 'agent' && fail(error))
    client.on('end', () => fail(new Error('it was closed by the other side')))
    client.on('close', () => fail(new Error('it was closed by the other side')))
    client.on('banner', offers.hearBanner)
    client.once('ready', () => {
      settle()
      watchSilence(socket, target, fail)
      const close = () => {
        client.end()
        fail(new Error('muster closed it'))
      }
      try {
        if (hostKey) hostKeys.loggedIn?.(hostKey)
      } catch (error) {
        reject(error)
        return close()
      }
      resolve({
        client,
        get lost() {
          return lost
        },
        close,
      })
    })
    if (lost) return
    gatherWrites(socket)
    client.connect({
      sock: socket,
      username: target.user,
      algorithms: algorithmsFor(target, hostKeys.knownKeys),
      agent: target.forwardedAgent,
      readyTimeout: 0,
      keepaliveInterval: keepaliveOf(target).seconds * 1000,
      // ssh2 counts only answers to its pings, and so drops a slow link that is busy. `watchSilence` counts any byte.
      keepaliveCountMax: Number.MAX_SAFE_INTEGER,
      hostVerifier(blob: Buffer, verdict: (trusted: boolean) => void) {
        const key = `${keyType(blob)} ${blob.toString('base64')}`
        if (hostKey) return verdict(key === hostKey)
        hostKey = key
        clearTimeout(timer)
        timer = deadline(Math.max(timeoutSeconds, LOGIN_SECONDS))
        hostKeys.verify(key).then(() => lost || verdict(true), fail)
      },
      authHandler(allowed, _partial, next) {
        offers.next(allowed).then((method) => lost || next(method), fail)
      },
    })
  })
}

/** Goes through the credentials, and at their end rejects with what was tried. */
function offerer({ target, credentials }: Plan) {
  const remaining = [...credentials.offers]
  const notes = [...credentials.problems]
  const tried = new Set<string>()
  let allowed: readonly string[] | undefined
  let banner = ''

  async function next(allowedNow: readonly string[] | null): Promise<AnyAuthMethod> {
    // With nothing to offer, ask anyway: the host may need nothing, and otherwise says what it takes.
    if (!allowedNow && remaining.length === 0) return { type: 'none', username: target.user }
    allowed = allowedNow ?? allowed
    for (let offer = remaining.shift(); offer; offer = remaining.shift()) {
      if (allowed && !allowed.includes(offer.method)) continue
      const method = await offer.prepare().catch((error) => void notes.push(messageOf(error)))
      if (!method) continue
      tried.add(offer.name)
      return method
    }
    const attempts = tried.size > 0 ? `tried ${[...tried].join(', ')}` : 'there was no key or password to try'
    const denied = `${target.user}@${addressOf(target)}: Permission denied${allowed ? ` (${allowed.join(',')})` : ''}`
    throw new LoginFailure(
      tried.size > 0 ? 'login' : 'set-up',
      [denied, attempts, ...notes, ...(/booting|nologin/i.test(banner) ? [banner] : [])].join('; '),
      'Check ansible_user, and ansible_ssh_private_key_file or the password.',
    )
  }

  const hearBanner = (text: string) => {
    banner = text.trim().slice(0, 200)
  }
  return { next, hearBanner }
}

function watchSilence(socket: Duplex, target: SshTarget, fail: (error: Error) => void): void {
  const { seconds, count } = keepaliveOf(target)
  // Counted in ticks, so that a busy or suspended controller does not take its own pause for the host's.
  let silentTicks = 0
  const timer = setInterval(() => {
    if (++silentTicks > count + 1) fail(new Error(`no answer in ${seconds * (count + 1)} s`))
  }, seconds * 1000).unref()
  socket.on('data', () => {
    silentTicks = 0
  })
  socket.once('close', () => clearInterval(timer))
}
