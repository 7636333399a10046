import type { ChildProcessWithoutNullStreams } from 'node:child_process'
import type { Readable, Writable } from 'node:stream'
import pLimit from 'p-limit'
import type { PseudoTtyInfo, ServerChannel, Session } from 'ssh2'
import type { Account } from '../machine/accounts.ts'
import type { Machine } from '../machine/machine.ts'

/** What sshd is usually set to accept. */
const ACCEPTED_VARIABLE = /^(LANG|LC_[A-Z]+)$/

// Node cannot make a terminal, and util-linux's `script` can.
const IN_A_TERMINAL = 'stty rows "$ROWS" cols "$COLUMNS"; unset ROWS COLUMNS; '
const RUN_COMMAND = 'set -- "$SSH_COMMAND"; unset SSH_COMMAND; exec "$SHELL" -c "$1"'
const RUN_SHELL = 'exec "$SHELL" -l'

export function serveSession(session: Session, machine: Machine, account: Account, sshConnection: string): void {
  const variables: Record<string, string> = { SSH_CONNECTION: sshConnection }
  let terminal: (PseudoTtyInfo & { term?: string }) | undefined

  function start(command: string | undefined): ChildProcessWithoutNullStreams {
    if (!terminal) {
      return machine.start(account, variables, [account.shell, ...(command === undefined ? ['-l'] : ['-c', command])])
    }
    const settings = { TERM: terminal.term ?? 'xterm', ROWS: String(terminal.rows), COLUMNS: String(terminal.cols) }
    const [script, given] = command === undefined ? [RUN_SHELL, {}] : [RUN_COMMAND, { SSH_COMMAND: command }]
    return machine.start(account, { ...variables, ...settings, ...given }, [
      'script',
      '-qefc',
      IN_A_TERMINAL + script,
      '/dev/null',
    ])
  }

  function run(channel: ServerChannel | undefined, command?: string): void {
    if (!channel) return
    try {
      attach(channel, start(command), terminal !== undefined)
    } catch {
      channel.close()
    }
  }

  session.on('env', (accept, reject, { key, val }) => {
    if (!ACCEPTED_VARIABLE.test(key)) return reject?.()
    variables[key] = val
    accept?.()
  })
  session.on('pty', (accept, _, info) => {
    terminal = info
    accept?.()
  })
  session.on('exec', (accept, _, { command }) => run(accept(), command))
  session.on('shell', (accept) => run(accept()))
}

function attach(channel: ServerChannel, child: ChildProcessWithoutNullStreams, hangsUp: boolean): void {
  channel.pipe(child.stdin).on('error', () => channel.resume())
  const sent = sendOutput(child, channel)

  // As under sshd, a command without a terminal outlives its channel, and only loses its streams.
  channel.on('error', () => {})
  channel.on('close', () => {
    for (const stream of [child.stdin, child.stdout, child.stderr]) stream.destroy()
    if (hangsUp && child.pid && child.exitCode === null && child.signalCode === null) {
      process.kill(-child.pid, 'SIGKILL')
    }
  })

  child.on('error', () => channel.close())
  child.on('close', async (status, signal) => {
    await sent
    if (signal) channel.exit(signal.replace('SIG', ''))
    else channel.exit(status ?? 255)
    channel.end()
  })
}

/**
 * ssh2 holds back what the client's window has no room for. When stderr is held back, it sends stdout's last such chunk
 * a second time. So the two take turns, and that chunk is forgotten once it has gone.
 */
async function sendOutput(child: ChildProcessWithoutNullStreams, channel: ServerChannel): Promise<void> {
  const inTurn = pLimit(1)
  async function send(from: Readable, to: Writable): Promise<void> {
    for await (const chunk of from) {
      await inTurn(async () => {
        await new Promise((resolve) => to.write(chunk, resolve))
        Object.assign(channel, { _chunk: undefined, _chunkcb: undefined })
      })
    }
  }
  // A stream fails only because its channel has closed.
  await Promise.allSettled([send(child.stdout, channel), send(child.stderr, channel.stderr)])
}
