import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { constants } from 'node:os'
import type { ClientChannel } from 'ssh2'
import { onAbort } from '../../core/abort.ts'
import { Unreachable } from '../../core/errors.ts'
import type { ConnectionSettings } from '../connection.ts'
import type { ConnectionsOptions } from '../connections.ts'
import { SshNetwork } from './network.ts'
import { type OpenSshOptions, prepareOpenSsh } from './openssh-link.ts'
import type { Session } from './session.ts'
import type { SshTarget } from './target.ts'
import { type Forward, forwardWords, openTunnels } from './tunnel.ts'

const KILLED_BY_SIGNAL = 128

export interface Purpose {
  readonly command: string | undefined
  readonly forwards: readonly Forward[]
  /** No shell is started, and the tunnels stay until an interrupt. */
  readonly onlyForwards: boolean
}

/** Joins this process's own streams to a login shell on the host, or to one command. Resolves with its status. */
export async function attach(
  settings: ConnectionSettings,
  purpose: Purpose,
  options: ConnectionsOptions,
): Promise<number> {
  const { signal } = options
  const network = new SshNetwork(options)
  try {
    const login = await network.logIn(settings, { timeoutSeconds: settings.timeoutSeconds, signal })
    if ('openSsh' in login) return await attachProgram(login.openSsh, purpose, signal)
    const stopListening = onAbort(signal, () => login.session.close())
    let closeTunnels = () => {}
    try {
      // The terminal may be in raw mode, where a line needs its carriage return.
      const say = (line: string) => process.stderr.write(`${line}${process.stderr.isTTY ? '\r' : ''}\n`)
      closeTunnels = await openTunnels(login.session, purpose.forwards, say)
      if (!purpose.onlyForwards) return await attachSession(login.session, login.target, purpose.command)
      if (!login.session.lost) await new Promise<void>((resolve) => login.session.client.once('close', resolve))
      throw login.session.lost
    } finally {
      closeTunnels()
      stopListening()
      login.session.close()
    }
  } catch (error) {
    throw signal.reason ?? error
  } finally {
    await network.close()
  }
}

async function attachSession(session: Session, target: SshTarget, command: string | undefined): Promise<number> {
  const { stdin, stdout, stderr } = process
  const terminal = stdin.isTTY && stdout.isTTY
  const pty = terminal && { term: process.env.TERM ?? 'xterm', rows: stdout.rows, cols: stdout.columns }
  const options = { env: target.environment, agentForward: target.forwardedAgent !== undefined }
  const channel = await new Promise<ClientChannel>((resolve, reject) => {
    const opened = (error: Error | undefined, stream: ClientChannel) =>
      error ? reject(session.lost ?? new Unreachable(`no shell started: ${error.message}`)) : resolve(stream)
    if (command === undefined) session.client.shell(pty, options, opened)
    else session.client.exec(command, { ...options, pty }, opened)
  })

  const resize = () => channel.setWindow(stdout.rows, stdout.columns, 0, 0)
  if (terminal) stdin.setRawMode(true)
  stdout.on('resize', resize)
  stdin.pipe(channel).pipe(stdout, { end: false })
  channel.stderr.pipe(stderr, { end: false })
  const closed = new Promise<{ status?: number | null; killer?: NodeJS.Signals }>((resolve) => {
    channel.on('error', () => {})
    channel.once('close', (status?: number | null, killer?: NodeJS.Signals) => resolve({ status, killer }))
  })
  const [{ status, killer }] = await Promise.all([closed, once(channel.stderr, 'end')])
  stdout.off('resize', resize)
  if (terminal) stdin.setRawMode(false)
  stdin.destroy()
  if (killer) return KILLED_BY_SIGNAL + constants.signals[killer]
  if (typeof status === 'number') return status
  throw session.lost ?? new Unreachable('the shell ended without a status')
}

async function attachProgram(
  options: OpenSshOptions,
  { command, forwards, onlyForwards }: Purpose,
  signal: AbortSignal,
): Promise<number> {
  const { removeFiles, words, env, pinHostKey } = prepareOpenSsh(options)
  const terminal = process.stdin.isTTY && process.stdout.isTTY ? '-t' : '-T'
  const tunnels = forwards.length > 0 ? ['-o', 'ExitOnForwardFailure=yes', ...forwards.flatMap(forwardWords)] : []
  const all = [
    '-o',
    'ControlMaster=no',
    ...tunnels,
    ...words,
    onlyForwards ? '-N' : terminal,
    '--',
    options.target.alias,
    ...(command ? [command] : []),
  ]
  try {
    const [status] = await once(spawn('ssh', all, { env, signal, stdio: 'inherit' }), 'exit')
    return status ?? KILLED_BY_SIGNAL
  } finally {
    pinHostKey()
    removeFiles()
  }
}
