import { hostPath, lines, option, type Script, sh } from '../../../connection/script.ts'
import { MusterError } from '../../../core/errors.ts'
import { hostModule } from '../../sdk/host-module.ts'
import { type Arguments, boolean, oneOf, path, text } from '../../sdk/params.ts'
import { ParameterError } from '../../sdk/read-arguments.ts'
import { attributeDifference } from '../shared/file-difference.ts'
import { rowsOf } from '../shared/program-output.ts'
import { needs, PLAIN_LANGUAGE, SYSTEM_PATH, survey } from '../shared/survey.ts'

/** dpkg's name for the administrator. */
const LOCAL = 'LOCAL'

const params = {
  path: path().required().describe('The file that packages may no longer overwrite.'),
  state: oneOf('present', 'absent').default('present'),
  divert: path().describe('Where their file goes instead. By default, the path with `.distrib` after it.'),
  holder: text().describe('The one package that may still write to `path`. By default `LOCAL`, which is none.'),
  rename: boolean().default(false).describe('Move the file aside when the diversion is made, and back when it goes.'),
  force: boolean().default(false).describe('With `rename`: overwrite a file that is in the way.'),
}
type Wanted = Arguments<typeof params>

type Diversion = { readonly path: string; readonly divert: string; readonly holder: string }

const described = (path: string, diversion?: Diversion) => ({
  ...{ path, divert: diversion?.divert ?? null, holder: diversion?.holder ?? null },
  state: diversion ? 'present' : 'absent',
})

function addWords({ path, divert, holder }: Diversion, namesPlace = true): string[] {
  const holding = holder === LOCAL ? ['--local'] : ['--package', holder]
  return [...holding, ...(namesPlace ? ['--divert', divert] : []), '--add', path]
}

const exists = (file: Script) => sh`{ [ -e ${file} ] || [ -h ${file} ]; }`

/** What is in the way is given up only once the rename has succeeded. */
const overwriting = (file: string, command: Script) => sh`aside=${file}.muster-$$; mv -- ${file} "$aside" || exit
${command} || { status=$?; mv -- "$aside" ${file}; exit $status; }; rm -f -- "$aside"`

/** dpkg-divert cannot alter a diversion. If the new one is refused, the old one is put back. */
function replacement(old: Diversion, next: Diversion, commands: readonly (readonly string[])[]): Script {
  const [from, to] = [sh`${old.divert}`, sh`${next.divert}`]
  return sh`${commands[0]} || exit
${commands[1]} || { status=$?; dpkg-divert --quiet --no-rename ${addWords(old)}; exit $status; }
if ${exists(from)} && ! ${exists(to)}; then mv -- ${from} ${to}; fi`
}

interface Found {
  readonly program: string
  readonly old: Diversion | undefined
  readonly next: Diversion
  /** There are files at both ends of a rename. */
  readonly clashes: boolean
  /** What dpkg-divert says of the wanted change in a trial. */
  readonly foreseen: readonly string[]
}

function changeOf({ state, divert, rename, force }: Wanted, { program, old, next, clashes }: Found) {
  const words = state === 'absent' ? ['--remove', next.path] : addWords(next, Boolean(divert))
  const commands = [[program, rename ? '--rename' : '--no-rename', ...words]]
  const isSettled = state === 'absent' ? !old : old?.divert === next.divert && old.holder === next.holder
  if (isSettled) return { commands }
  if (old && state === 'present') {
    const both = [['--remove', old.path], words].map((each) => [program, '--no-rename', ...each])
    return { commands: both, script: replacement(old, next, both) }
  }
  if (!rename || !clashes) return { commands, script: sh`${commands}` }
  const inTheWay = old?.path ?? next.divert
  if (force) return { commands, script: overwriting(inTheWay, sh`${commands}`) }
  throw new MusterError(`renaming would overwrite ${inTheWay}, which already exists`, {
    hint: 'To allow it, add force: true.',
  })
}

export const dpkgDivert = hostModule({
  name: 'dpkg_divert',
  collections: ['community.general'],
  summary: 'Keep Debian packages from overwriting a file, by diverting theirs to another name.',
  notes: ['When `divert` changes, the diverted file moves with it, unless a file is there already.'],
  params,

  async observe(host, { path, state, divert, holder }): Promise<Found> {
    const relative = Object.entries({ path, divert }).find(([, value]) => value && !/^[/~$]/.test(value))
    if (relative)
      throw new ParameterError(relative[0], `${relative[1]} is not absolute`, 'Start the path with a slash.')
    const removing = state === 'absent'
    const holding = option('--package', holder && holder !== LOCAL ? holder : undefined) || '--local'
    const trial = removing ? '--remove' : [holding, '--divert', sh`"$divert"`, '--add']
    const found = await survey(host, {
      program: sh`${needs('dpkg-divert', 'This module is for Debian and Ubuntu.')}; command -v dpkg-divert`,
      path: sh`path=${hostPath(path)}; printf %s "$path"`,
      divert: sh`divert=${divert ? hostPath(divert) : sh`$path.distrib`}; printf %s "$divert"`,
      holder: sh`dpkg-divert --listpackage "$path" || exit`,
      diverted: sh`diverted=$(dpkg-divert --truename "$path") || exit; printf %s "$diverted"`,
      clashes: sh`other=${removing ? sh`$diverted` : sh`$divert`}
${exists(sh`"$path"`)} && ${exists(sh`"$other"`)} && [ ! "$path" -ef "$other" ]`,
      foreseen: sh`${PLAIN_LANGUAGE}; dpkg-divert --test --no-rename ${trial} "$path"`,
    })
    const old = { path: found.path.text, divert: found.diverted.text, holder: found.holder.text.trim() }
    return {
      program: found.program.text.trim(),
      old: old.holder ? old : undefined,
      next: { path: old.path, divert: found.divert.text, holder: holder || LOCAL },
      clashes: found.clashes.ok,
      foreseen: rowsOf(found.foreseen.text),
    }
  },

  decide(wanted, found) {
    const { old, next, foreseen } = found
    const { commands, script } = changeOf(wanted, found)
    const [before, after] = [old, wanted.state === 'present' ? next : undefined].map((each) =>
      described(next.path, each),
    )
    const fields = { diversion: after, commands: commands.map((words) => words.join(' ')), messages: foreseen }
    if (!script) return { changes: [], fields }
    const sides = (key: 'divert' | 'holder') => [before?.[key] ?? 'none', after?.[key] ?? 'none']
    return {
      changes: [
        async (host) => ({ messages: rowsOf(await host.output(lines([SYSTEM_PATH, PLAIN_LANGUAGE, script]))) }),
      ],
      fields,
      differences: [attributeDifference(next.path, { divert: sides('divert'), holder: sides('holder') })],
    }
  },
})
