import { hostPath, lines, sh } from '../../../connection/script.ts'
import { TaskFailure } from '../../../core/errors.ts'
import type { Fields } from '../../../core/value.ts'
import { outputLines } from '../../../secrets/derived-secrets.ts'
import { splitWords } from '../../../words/shell-words.ts'
import { failureOf } from '../../sdk/host.ts'
import { hostModule } from '../../sdk/host-module.ts'
import { nullMeans } from '../../sdk/null-means.ts'
import { type Arguments, boolean, dictionary, number, path, text } from '../../sdk/params.ts'
import { SKIPPED_IN_CHECK_MODE } from '../shared/decisions.ts'
import { withoutFinalNewlines } from '../shared/file-text.ts'
import { has } from '../shared/survey.ts'
import { durationText, timeText } from './clock.ts'
import { guards, type Reason, reasonForStop, stop } from './execution.ts'
import { answering, parsePrompts } from './prompts.ts'
import { converse, inTerminal } from './terminal.ts'

const params = {
  command: text().required().describe('It is split into words as a shell would, and nothing in them is expanded.'),
  responses: dictionary()
    .map(parsePrompts)
    .required()
    .describe('Regular expressions for prompts, each with its answer, or with a list of answers to give in turn.'),
  echo: boolean().default(false).describe('Show the answers in the output.'),
  timeout: number().default(30).describe('Seconds to wait for the next prompt, or for the end. Null for no limit.'),
  chdir: path().describe('The folder to run in.'),
  creates: path().describe('Do not run if this exists.'),
  removes: path().describe('Run only if this exists.'),
}
type Wanted = Arguments<typeof params>

const conditions = ({ chdir, creates, removes }: Wanted, program: string) =>
  lines([
    guards({ chdir }),
    creates ? sh`[ ! -e ${hostPath(creates)} ] || ${stop('creates')}` : undefined,
    removes ? sh`[ -e ${hostPath(removes)} ] || ${stop('removes')}` : undefined,
    sh`${program.includes('/') ? sh`[ -f ${program} ] && [ -x ${program} ]` : has(program)} || ${stop('missing')}`,
  ])

const printed = (stdout: string) => ({ stdout, stdout_lines: outputLines(stdout) })

function notRun(reason: Reason, { command, chdir, creates, removes }: Wanted, program: string): Fields {
  if (reason === 'chdir') throw new TaskFailure(`Unable to change directory before execution: ${chdir}`)
  if (reason !== 'creates' && reason !== 'removes') {
    throw new TaskFailure(`the command was not found, or is not executable: ${program}`)
  }
  const why = reason === 'creates' ? `${creates} exists` : `${removes} does not exist`
  return { changed: false, cmd: command, rc: 0, ...printed(`skipped, since ${why}`) }
}

export const expectPrompts = nullMeans(
  'timeout',
  Number.POSITIVE_INFINITY,
  hostModule({
    name: 'expect',
    summary: 'Run a program on a terminal, and answer its prompts.',
    notes: [
      "The host needs util-linux's `script`, and no pexpect.",
      'Answers reach the program through its terminal alone. One is masked in all output if its pattern speaks of a password, passphrase, secret or token.',
      'A command that is killed by a signal has `rc` 128 plus its number, as in a shell.',
    ],
    params,

    async act(host, wanted) {
      const { command, responses, echo, timeout } = wanted
      if (host.check) return SKIPPED_IN_CHECK_MODE
      const words = splitWords(command)
      const [program] = words
      if (program === undefined) throw new TaskFailure('no command given', { rc: 256 })
      const ready = await host.run(conditions(wanted, program))
      const reason = reasonForStop(ready)
      if (reason) return { fields: notRun(reason, wanted, program) }

      const start = new Date()
      const script = lines([guards({ chdir: wanted.chdir }), inTerminal(words, echo)])
      const { output, completed } = await converse(host, script, answering(responses), timeout)
      // The program's own stderr is the terminal, so this is about making one.
      if (completed?.status && completed.stderr.length > 0) throw failureOf(completed)
      const end = new Date()
      const times = { start: timeText(start), end: timeText(end), delta: durationText(+end - +start) }
      const msg = completed ? 'non-zero return code' : `command exceeded timeout: no known prompt came for ${timeout} s`
      const failure = completed?.status !== 0 && { failed: true, msg }
      const outcome = { changed: true, cmd: command, rc: completed?.status ?? null, ...times, ...failure }
      return { fields: { ...outcome, ...printed(withoutFinalNewlines(output)) } }
    },
  }),
)
