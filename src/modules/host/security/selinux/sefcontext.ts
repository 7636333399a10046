import { option, sh, type Word } from '../../../../connection/script.ts'
import { hostModule } from '../../../sdk/host-module.ts'
import { type Arguments, oneOf } from '../../../sdk/params.ts'
import { atMostOne, ParameterError } from '../../../sdk/read-arguments.ts'
import { rowsOf } from '../../shared/program-output.ts'
import { survey } from '../../shared/survey.ts'
import { runCommands } from '../commands.ts'
import { matching, missing, partOfLine } from '../parameters.ts'
import {
  ASK_MODE,
  ignoreStateParam,
  listRecords,
  modeOf,
  noReload,
  reloadParam,
  requireEnabled,
  whereEnabled,
} from './semanage.ts'

/** As semanage lists them. */
const FILE_TYPES = {
  a: 'all files',
  f: 'regular file',
  d: 'directory',
  l: 'symbolic link',
  b: 'block device',
  c: 'character device',
  p: 'named pipe',
  s: 'socket',
}

const params = {
  target: matching(/^.+$/, 'one line')
    .required()
    .aliases('path')
    .describe('A regular expression for paths, such as `/srv/www(/.*)?`.'),
  ftype: oneOf('a', 'f', 'd', 'l', 'b', 'c', 'p', 's').default('a').describe('The kind of file. `a` is all kinds.'),
  setype: partOfLine(),
  seuser: partOfLine().describe('`system_u` for a new mapping.'),
  selevel: partOfLine().aliases('serange').describe('`s0` for a new mapping.'),
  substitute: partOfLine()
    .aliases('equal')
    .describe('Label the tree at `target` as the tree at this path is labelled.'),
  state: oneOf('present', 'absent').default('present'),
  reload: reloadParam,
  ignore_selinux_state: ignoreStateParam,
}
type Wanted = Arguments<typeof params>

/** What follows the target and the label in a row of a listing. */
function entryIn(listing: string, target: string, label: string): string | undefined {
  const rests = rowsOf(listing).flatMap((row) => (row.startsWith(`${target} `) ? row.slice(target.length).trim() : []))
  return rests
    .findLast((rest) => rest.startsWith(`${label} `))
    ?.slice(label.length)
    .trim()
}

function mappingsIn(listing: string, { target, ftype }: Wanted) {
  const label = entryIn(listing, target, FILE_TYPES[ftype])
  const [user, , type = '<<none>>', ...level] = label?.split(':') ?? []
  const context = label ? { user: label.includes(':') ? user : undefined, type, level: level.join(':') } : undefined
  return { context, substitute: entryIn(listing, target, '=') }
}
type Mappings = ReturnType<typeof mappingsIn>

function additions({ ftype, setype, seuser, selevel, substitute }: Wanted, all: Mappings, local: Mappings): Word[] {
  if (substitute) {
    if ((local.substitute ?? all.substitute) === substitute) return []
    return [[local.substitute ? '--modify' : '--add', '--equal', substitute]]
  }
  if (!setype) throw missing('setype', 'with state: present, or else substitute')
  const context = local.context ?? all.context
  const { user, type, level } = context ?? {}
  if (type === setype && (seuser ?? user) === user && (selevel ?? level) === level) return []
  const parts = [option('--seuser', seuser), option('--range', selevel)]
  return [[context ? '--modify' : '--add', '--ftype', ftype, '--type', setype, parts]]
}

function deletions({ target, ftype, setype, substitute }: Wanted, all: Mappings, local: Mappings): Word[] {
  const dropsSubstitute = !setype && local.substitute && local.substitute === (substitute ?? local.substitute)
  const first = dropsSubstitute ? [['--delete', '--equal', local.substitute]] : []
  if (substitute || !all.context) return first
  if (!local.context) throw new ParameterError('target', `the policy itself maps ${target}, so that cannot be deleted`)
  if (local.substitute && !dropsSubstitute) {
    const message = `${target} has a substitute too, which semanage would delete in place of the type`
    throw new ParameterError('setype', message, 'Leave out setype to delete both.')
  }
  return [...first, ['--delete', '--ftype', ftype]]
}

export const sefcontext = hostModule({
  name: 'sefcontext',
  collections: ['community.general'],
  summary: 'Say which SELinux context the files under a path are to have.',
  notes: ['It needs `semanage` on the host. Existing files keep their context until `restorecon` is run on them.'],
  testedOnDecisionsOnly: true,
  params,

  async observe(host, wanted) {
    // A policy has thousands of mappings.
    const own = sh`listing=$(${listRecords('fcontext')}) || exit; printf '%s\n' "$listing" | grep -F -e ${wanted.target}`
    const { mode, all, local } = await survey(host, {
      mode: ASK_MODE,
      all: whereEnabled(own, wanted),
      local: whereEnabled(listRecords('fcontext', '--locallist'), wanted),
    })
    return { mode: modeOf(mode), all: all.text, local: local.text }
  },

  decide(wanted, found) {
    const { target, ftype, setype = null, substitute = null, state, reload } = wanted
    for (const name of ['setype', 'seuser', 'selevel'] as const) atMostOne(wanted, 'substitute', name)
    requireEnabled(found.mode, wanted)
    const [all, local] = [mappingsIn(found.all, wanted), mappingsIn(found.local, wanted)]
    const edits = (state === 'present' ? additions : deletions)(wanted, all, local)
    const commands = edits.map((edit) => sh`semanage fcontext ${noReload(reload, found.mode)} ${edit} -- ${target}`)
    const context = local.context ?? all.context
    const labels = setype && {
      seuser: wanted.seuser ?? context?.user ?? 'system_u',
      serange: wanted.selevel ?? (context?.level || 's0'),
    }
    return runCommands(commands, { target, ftype, setype, substitute, state, ...labels })
  },
})
