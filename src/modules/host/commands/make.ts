import { hostPath, option, sh } from '../../../connection/script.ts'
import { toText } from '../../../python/text.ts'
import { quoteWord } from '../../../words/shell-words.ts'
import { failureOf } from '../../sdk/host.ts'
import { hostModule } from '../../sdk/host-module.ts'
import { type Arguments, dictionary, integer, listOf, path, text } from '../../sdk/params.ts'
import { atMostOne } from '../../sdk/read-arguments.ts'
import { withoutFinalNewlines } from '../shared/file-text.ts'
import { has, needs, survey } from '../shared/survey.ts'
import { outputFields } from './execution.ts'

const params = {
  chdir: path().required().describe('The folder to run in.'),
  target: text(),
  targets: listOf(text()).describe('Several, instead of `target`.'),
  params: dictionary().describe('Each is passed as `KEY=value`, or with a null value as `KEY`.'),
  file: path().describe('The makefile.'),
  jobs: integer(),
  make: path().describe('The program. By default `gmake`, or else `make`.'),
}

function goalsOf({ target, targets = [], params: variables }: Arguments<typeof params>): string[] {
  const assignments = [...(variables ?? [])].map((pair) => pair.filter((each) => each !== null).map(toText))
  return [...(target ? [target] : targets), ...assignments.map((pair) => pair.join('='))]
}

export const make = hostModule({
  name: 'make',
  collections: ['community.general'],
  summary: 'Build targets of a makefile, unless make finds them up to date.',
  notes: ['A phony target is never up to date, so it is a change on every run.'],
  params,

  async act(host, wanted) {
    atMostOne(wanted, 'target', 'targets')
    const { chdir, target = null, targets = null, params: variables = null, file, jobs, make: given } = wanted
    const usual = sh`${has('gmake')} || ${needs('make')}; printf %s "$(command -v gmake || command -v make)"`
    const enter = sh`CDPATH= cd -- ${hostPath(chdir)}`
    const flags = [option('-j', jobs), option('-f', file ? sh`"$makefile"` : undefined)]
    const questions = {
      folder: sh`printf %s ${hostPath(chdir)}`,
      file: sh`makefile=${hostPath(file ?? '')}; printf %s "$makefile"`,
      program: sh`program=$(${given ? sh`printf %s ${hostPath(given)}` : usual}) || exit; printf %s "$program"`,
      upToDate: sh`(PATH=$LOGIN_PATH; ${enter} && exec "$program" -q ${flags} ${goalsOf(wanted)})`,
    }
    const found = await survey(host, questions, { foreign: true })
    const words = [
      ...[found.program.text, ...(jobs === undefined ? [] : ['-j', String(jobs)])],
      ...[...(file ? ['-f', found.file.text] : []), ...goalsOf(wanted)],
    ]
    const command = words.map(quoteWord).join(' ')
    const changed = !found.upToDate.ok
    const echoed = { target, targets, params: variables, file: found.file.text || null, jobs: jobs ?? null }
    const result = (stdout: string, stderr: string) => ({
      fields: {
        ...{ changed, command, chdir: found.folder.text, ...echoed },
        ...outputFields(withoutFinalNewlines(stdout), withoutFinalNewlines(stderr)),
      },
    })
    if (!changed || host.check) return result('', '')

    const missing = sh`{ echo ${`Unable to change directory to ${found.folder.text}`} >&2; exit 2; }`
    const script = sh`${enter} 2>/dev/null || ${missing}; exec ${words}`
    const completed = await host.run(script, { foreign: true, followed: true })
    if (completed.status === 0) return result(completed.stdout.toString(), completed.stderr.toString())
    const { message, fields } = failureOf(completed)
    return { fields: { ...fields, changed: false, failed: true, msg: message, cmd: command } }
  },
})
