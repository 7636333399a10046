import { Errors, run, settings } from '@oclif/core'
import { COMMANDS } from '../../commands/index.ts'
import { EXIT, MusterError, messageOf, problemOf } from '../core/errors.ts'
import { didYouMean } from '../core/nearest.ts'
import { announceLoss, exitAfterOutput, printProblem, setOutputIsResult } from './lost-output.ts'
import { respell } from './respell.ts'
import { flushed, guardStandardStreams, readerLeft, stderr, stdout } from './streams.ts'

export { GroupedHelp } from '../../commands/help.ts'
export { COMMANDS }

/** These are run for what they do, which is worth more than what they print and must not stop half way. */
const CHANGES_THINGS = /^(up|down|reap|run|stop|start|image)$/

export async function main(argv: string[]): Promise<never> {
  guardStandardStreams()
  const [command = ''] = argv
  setOutputIsResult(!CHANGES_THINGS.test(command) || argv.includes('--help') || argv.includes('-h'))
  // A terminal that hangs up is one more failing stdout. A plan may have a report to write.
  if (CHANGES_THINGS.test(command) || command === 'plan') process.on('SIGHUP', () => {})
  // What a dependency has to say to its developers is nothing that a user can act on.
  process.removeAllListeners('warning')
  settings.enableAutoTranspile = false
  try {
    await run(respell(argv), { root: `${import.meta.dirname}/..`, userPlugins: false, devPlugins: false })
  } catch (error) {
    const usage = error instanceof Errors.CLIError && new MusterError(usageMessage(error, argv))
    printProblem(problemOf(usage || error))
    process.exitCode = EXIT.badInput
  }
  const failure = await flushed(stdout)
  if (failure && !readerLeft(failure)) announceLoss(failure)
  // Each may have been given what the other refused.
  await flushed(stderr)
  await flushed(stdout)
  process.exit(exitAfterOutput(process.exitCode ?? EXIT.done))
}

function usageMessage(error: Error, [first = '', second]: string[]): string {
  const command = first === 'sandbox' || first === 'vault' ? `${first}:${second}` : first
  const known = Object.entries(COMMANDS).find(([name]) => name === command)?.[1]
  if (!known) {
    return `there is no command "${command}"\n${didYouMean(command, Object.keys(COMMANDS)) ?? 'See muster --help.'}`
  }
  const message = messageOf(error).replace(/\nSee more help with --help$/, '')
  const [, flag = ''] = /^Nonexistent flags?: (--[\w-]+)/.exec(message) ?? []
  const flags = Object.keys(known.flags ?? {}).map((name) => `--${name}`)
  return `${message}\n${didYouMean(flag, flags) ?? `See muster ${command.replace(':', ' ')} --help.`}`
}
