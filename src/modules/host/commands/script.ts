import { basename } from 'node:path'
import { lines, sh } from '../../../connection/script.ts'
import { TaskFailure } from '../../../core/errors.ts'
import { requireFile } from '../../../jinja/index.ts'
import { splitWords } from '../../../words/shell-words.ts'
import { hostModule } from '../../sdk/host-module.ts'
import { boolean, text } from '../../sdk/params.ts'
import { sourceOfFile } from '../files/source.ts'
import { SKIPPED_IN_CHECK_MODE } from '../shared/decisions.ts'
import { streamOf } from '../shared/write-file.ts'
import { guardParams, guards, reasonForStop, verbatimResult } from './execution.ts'

const FIRST_WORD = /^\s*((?:[^\s'"\\]|\\.|'[^']*'|"(?:[^"\\]|\\.)*")+)(.*)$/s

// The home folder comes first because hardened hosts let nothing run from /tmp.
const RECEIVE = sh`muster_folder=$(mktemp -d ~/.muster-XXXXXXXXXX 2>/dev/null || mktemp -d) || exit
trap 'rm -rf -- "$muster_folder"' EXIT; trap 'exit 1' HUP INT PIPE TERM`

export const script = hostModule({
  name: 'script',
  summary: "Run one of the controller's scripts on the host.",
  notes: ['No terminal is allocated, so lines end in `\\n` and `stderr` stays apart from `stdout`.'],
  freeForm: 'cmd',
  params: {
    cmd: text()
      .required()
      .describe("The script, looked for in `files/`, and its arguments, which the host's shell reads."),
    ...guardParams,
    executable: text().describe('The command that the script is given to.'),
    decrypt: boolean().default(true).describe('Decrypt a script that is a vault.'),
  },

  async act(host, args) {
    const [, first = '', rest = ''] = FIRST_WORD.exec(args.cmd) ?? []
    const [name] = splitWords(first)
    if (!name) throw new TaskFailure('no script given')
    const { surroundings } = host.scope
    const file = requireFile(name, 'files', surroundings)
    if (host.check && !args.creates && !args.removes) return SKIPPED_IN_CHECK_MODE

    const { content, size } = await sourceOfFile(file, surroundings, args.decrypt)
    const copy = sh`"$muster_folder"/${basename(file)}`
    const whole = lines([
      guards(args),
      RECEIVE,
      // Half a script must never run, and to `cat` a dropped connection looks like the end of the file.
      sh`cat >${copy} && [ $(wc -c <${copy}) -eq ${size} ] && chmod u+x ${copy} || exit`,
      sh`/bin/sh -c ${`${args.executable ?? ''} "$0"${rest}`} ${copy} </dev/null`,
    ])
    const completed = host.check
      ? await host.run(guards(args))
      : await host.run(whole, { stdin: streamOf(content), foreign: true, followed: true })

    const reason = reasonForStop(completed)
    if (reason === 'chdir') throw new TaskFailure(`Unable to change directory before execution: ${args.chdir}`)
    if (!reason) return { fields: host.check ? { changed: true } : verbatimResult(completed) }
    const msg = reason === 'creates' ? `${args.creates} exists` : `${args.removes} does not exist`
    return { fields: { changed: false, skipped: true, msg: `${msg}, matching ${reason} option` } }
  },
})
