import { Errors, run, settings } from '@oclif/core'
import { COMMANDS } from '../../commands/index.ts'
import { EXIT, MusterError, messageOf, problemOf } from '../core/errors.ts'
import { didYouMean } from '../core/nearest.ts'
import { renderProblem } from '../report/problem.ts'
import { plain } from '../report/style.ts'
import { respell } from './respell.ts'

export { COMMANDS }

export async function main(argv: string[]): Promise<never> {
  // A reader that leaves, as `head` does, must not end a launch half way.
  for (const stream of [process.stdout, process.stderr]) stream.on('error', () => {})
  // What a dependency has to say to its developers is nothing that a user can act on.
  process.removeAllListeners('warning')
  settings.enableAutoTranspile = false
  try {
    await run(respell(argv), { root: `${import.meta.dirname}/..`, userPlugins: false, devPlugins: false })
  } catch (error) {
    const usage = error instanceof Errors.CLIError && new MusterError(usageMessage(error, argv))
    process.stderr.write(`${renderProblem(problemOf(usage || error), plain)}\n`)
    process.exitCode = EXIT.badInput
  }
  await Promise.all(
    [process.stdout, process.stderr].map((stream) => new Promise((flushed) => stream.write('', flushed))),
  )
  process.exit()
}

function usageMessage(error: Error, [first = '', second]: string[]): string {
  const command = first === 'sandbox' ? `${first}:${second}` : first
  const known = Object.entries(COMMANDS).find(([name]) => name === command)?.[1]
  if (!known) {
    return `there is no command "${command}"\n${didYouMean(command, Object.keys(COMMANDS)) ?? 'See muster --help.'}`
  }
  const message = messageOf(error).replace(/\nSee more help with --help$/, '')
  const [, flag = ''] = /^Nonexistent flags?: (--[\w-]+)/.exec(message) ?? []
  const flags = Object.keys(known.flags ?? {}).map((name) => `--${name}`)
  return `${message}\n${didYouMean(flag, flags) ?? `See muster ${command.replace(':', ' ')} --help.`}`
}
