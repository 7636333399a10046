import { setMaxListeners } from 'node:events'
import { interruptComputations } from '../computing/heed.ts'
import { type Config, loadConfig } from '../config/config.ts'
import { type Dialer, directDialer } from '../core/dialer.ts'
import {
  AlreadyReported,
  EXIT,
  type ExitCode,
  hintForUnexpected,
  Interrupted,
  MusterError,
  problemOf,
} from '../core/errors.ts'
import { type Emit, warningEvent } from '../core/events.ts'
import type { Prompter } from '../core/prompt.ts'
import { keepSecret } from '../secrets/secrets.ts'
import type { SandboxPlace } from '../stack/state/state-folder.ts'
import type { OutputFlags } from './options.ts'
import { logOutput, type Output, reportOutput, screenOutput } from './outputs.ts'
import { terminalPrompter } from './prompter.ts'

/** What every command works with. */
export interface Invocation {
  readonly emit: Emit
  /** Aborts with `Interrupted` at the first Ctrl-C or SIGTERM. */
  readonly signal: AbortSignal
  readonly prompter: Prompter
  readonly dialer: Dialer
  readonly config: Config
  readonly sandbox?: SandboxPlace | undefined
  readonly json: boolean
}

/** Runs a command's work between the set-up and the ending that all commands share, and sets the exit code. */
export async function withInvocation(
  flags: OutputFlags & { readonly sandbox?: boolean | undefined; readonly internet?: boolean | undefined },
  work: (invocation: Invocation) => Promise<ExitCode>,
): Promise<void> {
  let screen = await screenOutput({ ...flags, live: false }, undefined)
  const files: Output[] = []
  const emit: Emit = (event) => {
    for (const output of [screen, ...files]) output.emit(event)
  }
  const signal = interruptSignal()
  const explained = async (step: () => Promise<ExitCode>) => step().catch((error) => explain(error, emit, flags))
  for (const name of ['AWS_SECRET_ACCESS_KEY', 'AWS_SECRET_KEY', 'AWS_SESSION_TOKEN', 'AWS_SECURITY_TOKEN']) {
    keepSecret(process.env[name] ?? '')
  }
  const ended = await explained(async () => {
    if (flags.report !== undefined) files.push(reportOutput(flags.report))
    const config = loadConfig(process.cwd(), process.env)
    screen = await screenOutput(flags, config)
    if (config.logPath !== undefined) files.push(logOutput(config.logPath, flags, screen.emit))
    for (const problem of config.warnings) emit({ type: 'problem', problem })
    const sandbox = flags.sandbox
      ? await (await import('../sandbox/client.ts')).openSandbox({
          internet: flags.internet ?? false,
          tell: ({ message, hint }) => emit(warningEvent(message, hint)),
        })
      : undefined
    const prompter = terminalPrompter({ apart: screen.apart ?? ((work) => work()) }, signal)
    return work({
      emit,
      signal,
      prompter,
      config,
      sandbox,
      dialer: sandbox?.dialer ?? directDialer,
      json: flags.json ?? false,
    }).finally(sandbox?.close)
  })
  const exit = signal.reason instanceof Interrupted ? EXIT[signal.reason.signal] : ended
  process.exitCode = await explained(async () => {
    for (const output of [screen, ...files]) output.close?.(exit)
    return exit
  })
}

/** The first signal asks for an orderly end, and the second does not wait for it. */
function interruptSignal(): AbortSignal {
  const controller = new AbortController()
  setMaxListeners(0, controller.signal)
  interruptComputations(controller)
  // A computation may have heard the first signal, and aborted, before it gets here.
  let signals = 0
  for (const name of ['SIGINT', 'SIGTERM'] as const) {
    process.on(name, () => {
      if (++signals > 1) process.exit(EXIT[name])
      controller.abort(new Interrupted(name))
    })
  }
  return controller.signal
}

function explain(error: unknown, emit: Emit, { verbosity = 0 }: OutputFlags): ExitCode {
  if (error instanceof Interrupted) return EXIT[error.signal]
  if (error instanceof AlreadyReported) return EXIT.badInput
  const problem = problemOf(error)
  const hint = error instanceof MusterError ? problem.hint : hintForUnexpected(error, verbosity)
  emit({ type: 'problem', problem: { ...problem, hint } })
  return EXIT.badInput
}
