import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process'
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { unlessAborted, withDeadline } from '../../core/abort.ts'
import { Unreachable } from '../../core/errors.ts'
import { channelOfChild } from '../child-channel.ts'
import type { KnownInstance } from '../known-instances.ts'
import { type Link, LOGIN_SECONDS, LoginFailure, SHELLS_PER_LINK, type Stage } from '../link.ts'
import { loginCommand } from '../shell/login-command.ts'
import { trustingOnly } from './fingerprint.ts'
import { changedPin } from './host-keys.ts'
import { jumpOption } from './login-words.ts'
import { addressOf, keepaliveOf, type SshTarget } from './target.ts'

const SSH_FAILED = 255
const MASTER_EXIT_MS = 500

const STAGES: [RegExp, Stage][] = [
  [/Host key verification failed|IDENTIFICATION HAS CHANGED/, 'host key'],
  [/Bad configuration|command-line:? line|bad configuration|unknown option|Can't open user config/, 'set-up'],
  [/Permission denied|authentication failures|booting up/, 'login'],
  [/Connection refused/, 'refused'],
  [/banner exchange|kex_exchange|Connection (closed|reset)/, 'banner'],
]

export interface OpenSshOptions {
  readonly target: SshTarget
  readonly instance: KnownInstance | undefined
  readonly checksHostKey: boolean
  readonly password: string | undefined
  readonly interactive: boolean
  readonly timeoutSeconds: number
  readonly jump?: OpenSshOptions | undefined
}

interface Prepared {
  readonly words: readonly string[]
  readonly env: NodeJS.ProcessEnv
  removeFiles(): void
  pinHostKey(): void
}

/** What `ssh` needs for one login. Its files are in a private folder. */
export function prepareOpenSsh({
  target,
  instance,
  checksHostKey,
  password,
  interactive,
  timeoutSeconds,
  jump,
}: OpenSshOptions): Prepared {
  const hop = jump && prepareOpenSsh(jump)
  // Not in $TMPDIR, which can be too long for the path of a socket.
  const folder = mkdtempSync('/tmp/muster-ssh-')
  const remove = () => rmSync(folder, { recursive: true, force: true })
  process.setMaxListeners(0).once('exit', remove)
  const [pins, askPass] = [join(folder, 'known_hosts'), join(folder, 'askpass')]
  const pinned = instance?.hostKey()
  writeFileSync(pins, instance && pinned ? `${instance.id} ${pinned}\n` : '')
  const answer = `case $1 in *[Pp]assword*) printf '%s\\n' "$MUSTER_SSH_PASSWORD" ;; *) exit 1 ;; esac`
  if (password) writeFileSync(askPass, `#!/bin/sh\n${answer}\n`, { mode: 0o700 })
  const shared = pinned ? undefined : instance?.sharedFingerprint
  const keepalive = keepaliveOf(target)
  const knownHosts = instance || !checksHostKey ? [pins] : target.knownHostsFiles.user
  const options = [
    ...(hop ? [jumpOption(['-o', 'ControlMaster=no', ...hop.words], jump.target.alias)] : []),
    `UserKnownHostsFile=${knownHosts.map((file) => `"${file.replaceAll('%', '%%')}"`).join(' ') || '/dev/null'}`,
    ...(instance ? [`HostKeyAlias=${instance.id}`, 'CheckHostIP=no', 'UpdateHostKeys=no', 'HashKnownHosts=no'] : []),
    ...(shared ? trustingOnly(shared, pins) : []),
    ...(instance || !checksHostKey ? ['StrictHostKeyChecking=accept-new', 'GlobalKnownHostsFile=/dev/null'] : []),
    ...(target.identitiesOnly ? ['IdentitiesOnly=yes'] : []),
    ...(password ? ['NumberOfPasswordPrompts=1'] : interactive ? [] : ['BatchMode=yes']),
    `ConnectTimeout=${Math.ceil(timeoutSeconds)}`,
    `ServerAliveInterval=${keepalive.seconds}`,
    `ServerAliveCountMax=${keepalive.count}`,
    'ControlPersist=no',
    'RemoteCommand=none',
  ]
  const asking = { SSH_ASKPASS: askPass, SSH_ASKPASS_REQUIRE: 'force', MUSTER_SSH_PASSWORD: password }
  return {
    removeFiles: () => {
      process.off('exit', remove)
      remove()
      hop?.removeFiles()
    },
    words: [...options.flatMap((option) => ['-o', option]), ...target.words, '-S', join(folder, 'socket')],
    env: { ...process.env, ...(password && asking) },
    pinHostKey() {
      hop?.pinHostKey()
      const key = /^\S+ (\S+ \S+)/.exec(existsSync(pins) ? readFileSync(pins, 'utf8') : '')?.[1]
      if (key && !pinned) instance?.pinHostKey(key)
    },
  }
}

/** One `ssh` logs in and holds the connection; each channel is another `ssh` that shares it. */
export async function openSshLink(options: OpenSshOptions, signal: AbortSignal): Promise<Link> {
  const { target, instance, timeoutSeconds } = options
  const { removeFiles, words, env, pinHostKey } = prepareOpenSsh(options)
  const wordsFor = (master: string, terminal: string, command: string) => {
    return ['-o', `ControlMaster=${master}`, ...words, terminal, '-e', 'none', '--', target.alias, command]
  }
  // It holds a `cat` rather than nothing, so that it ends when muster does, however that happens.
  const hold = wordsFor('yes', '-T', loginCommand(['/bin/sh', '-c', 'echo muster ""connected; exec cat']))
  const master = spawn('/bin/sh', ['-c', `trap '' INT; exec ssh "$@"`, 'ssh', ...hold], { env })
  let said = ''
  let lost: Unreachable | undefined
  master.stderr.on('data', (chunk) => {
    said = (said + chunk).slice(-2000)
  })
  const lastWords = () => said.trim().split(/\r?\n/).slice(-3).join(' ') || 'ssh ended without a word'
  const holder = channelOfChild(master)
  const markLost = () => {
    lost ??= new Unreachable(`lost the connection to ${addressOf(target)}: ${lastWords()}`)
  }
  const ended = holder.ended.then(markLost)
  master.once('exit', markLost)
  async function close() {
    markLost()
    master.kill()
    holder.close()
    removeFiles()
  }
  void ended.then(close)

  const refused = ended.then(() => {
    const stage = STAGES.find(([pattern]) => pattern.test(said))?.[1] ?? 'no route'
    throw stage === 'host key' && instance ? changedPin(instance, '') : new LoginFailure(stage, lastWords())
  })
  const seconds = timeoutSeconds + LOGIN_SECONDS
  const expired = () => new LoginFailure('login', `no answer from ${addressOf(target)} in ${seconds} s`)
  try {
    await withDeadline({ seconds, signal, expired }, (signal) =>
      unlessAborted(Promise.race([connected(master), refused]), signal),
    )
    pinHostKey()
  } catch (error) {
    await close()
    throw error
  }

  return {
    capacity: SHELLS_PER_LINK - 1,
    get alive() {
      return !lost
    },
    async open(command, { terminal } = {}) {
      if (lost) throw lost
      const child = spawn('ssh', wordsFor('no', terminal ? '-tt' : '-T', command), { env, detached: true })
      const channel = channelOfChild(child, async (status) => {
        // A remote shell that was killed gives this status too; only the master knows about the link.
        if (status === SSH_FAILED) await Promise.race([ended, sleep(MASTER_EXIT_MS)])
        return lost
      })
      const close = () => {
        channel.close()
        child.kill()
      }
      return { ...channel, close }
    },
    close,
  }
}

function connected(master: ChildProcessWithoutNullStreams): Promise<void> {
  return new Promise((resolve) => {
    let heard = ''
    master.stdout.on('data', (chunk) => {
      heard = heard.slice(-100) + chunk
      if (heard.includes('muster connected\n')) resolve()
    })
  })
}
