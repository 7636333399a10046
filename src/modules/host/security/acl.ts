import { hostPath, type Script, sh } from '../../../connection/script.ts'
import { failureOf, type Host } from '../../sdk/host.ts'
import { type Change, hostModule } from '../../sdk/host-module.ts'
import { type Arguments, boolean, oneOf, path, refused, text } from '../../sdk/params.ts'
import { ParameterError } from '../../sdk/read-arguments.ts'
import { unchanged } from '../shared/decisions.ts'
import { withoutFinalNewlines } from '../shared/file-text.ts'
import { rowsOf } from '../shared/program-output.ts'
import { needs, PLAIN_LANGUAGE } from '../shared/survey.ts'
import { matching, missing, warnOfUnused } from './parameters.ts'

const TYPES = ['user', 'group', 'mask', 'other'] as const

const params = {
  path: path().required().aliases('name'),
  state: oneOf('query', 'present', 'absent').default('query'),
  etype: oneOf(...TYPES),
  entity: matching(/^[^:,\n]*$/, 'one user or group')
    .default('')
    .describe("A user or a group. Without it, the entry is for the file's own."),
  permissions: matching(/^([rwxX-]*|[0-7])$/, 'made of r, w, x, X and -'),
  entry: text().describe('The older form, such as `default:user:ann:rw-`.'),
  default: boolean().default(false).describe('Work on the ACL that new files in the folder get.'),
  recursive: boolean().default(false).aliases('recurse'),
  follow: boolean().default(true),
  recalculate_mask: oneOf('default', 'mask', 'no_mask').default('default'),
  use_nfsv4_acls: refused('Run nfs4_setfacl in a command task.', false),
}
type Wanted = Arguments<typeof params>

/** The task with its `entry` spelt out in the other parameters. */
function withEntryParts(wanted: Wanted): Wanted {
  if (!wanted.entry) return wanted
  const other = (['etype', 'entity', 'permissions'] as const).find((name) => wanted[name])
  if (other) throw new ParameterError(other, `parameters are mutually exclusive: entry|${other}`)
  const form = /^(d(?:efault)?:)?([a-z]+):([^:,\n]*)(?::([rwxX-]*|[0-7]))?$/
  const [, inherited, type, entity = '', permissions] = form.exec(wanted.entry.trim()) ?? []
  const etype = TYPES.find((each) => type && each.startsWith(type))
  if (!etype) throw new ParameterError('entry', `entry must be like user:ann:rw-, not "${wanted.entry}"`)
  return { ...wanted, etype, entity, permissions, default: wanted.default || inherited !== undefined }
}

/** As setfacl takes it, or `undefined` for a query. */
function entryOf(wanted: Wanted): string | undefined {
  const { state, etype, entity, permissions } = wanted
  const conflict = (name: string) => new ParameterError(name, `${name} is incompatible with state: ${state}`)
  if (state === 'query') {
    if (wanted.entry) throw conflict('entry')
    if (wanted.recursive) throw conflict('recursive')
    if (wanted.recalculate_mask !== 'default') throw conflict('recalculate_mask')
    return undefined
  }
  if (!etype) throw missing('etype', `with state: ${state}`)
  if (state === 'present' && !permissions) throw missing('permissions', 'with state: present')
  if (state === 'present') return `${etype}:${entity}:${permissions}`
  if (permissions) throw conflict('permissions')
  if (!entity && etype !== 'mask') throw missing('entity', 'with state: absent')
  return `${etype}:${entity}`
}

const scopeOf = ({ default: inherited, recursive, follow }: Wanted) => [
  inherited && '--default',
  recursive && '--recursive',
  !follow && '--physical',
]

const getfacl = (wanted: Wanted) =>
  sh`getfacl --omit-header --absolute-names ${scopeOf(wanted)} ${hostPath(wanted.path)}`

function setfacl(wanted: Wanted, entry: string, ...more: string[]): Script {
  const mask = { default: undefined, mask: '--mask', no_mask: '--no-mask' }[wanted.recalculate_mask]
  const action = wanted.state === 'present' ? '-m' : '-x'
  return sh`setfacl ${more} ${scopeOf(wanted)} ${mask} ${action} ${entry} ${hostPath(wanted.path)}`
}

const entriesIn = (listing: string) => (listing.trim() === '' ? [] : withoutFinalNewlines(listing).split('\n'))

/** A dry run prints each file's two ACLs as they would be, with a `*` for one that stays as it is. */
const foreseesChange = (dryRun: string) => rowsOf(dryRun).some((row) => !row.endsWith('*,*') && row.includes('u::'))

async function outputOf(host: Host, { etype, entity }: Wanted, script: Script): Promise<string> {
  const completed = await host.run(
    sh`${needs('setfacl', 'Install acl in an earlier task.')}; ${PLAIN_LANGUAGE}; ${script}`,
  )
  if (completed.status === 0) return completed.stdout.toString()
  // All else in the entry has been checked, and setfacl gives only a column.
  const unknown = entity !== '' && completed.stderr.includes('Invalid argument near character')
  throw failureOf(completed, unknown ? `there is no ${etype} ${entity} on this host` : undefined)
}

export const acl = hostModule({
  name: 'acl',
  collections: ['ansible.posix'],
  summary: "Read a file's POSIX access control list, or set or remove an entry of it.",
  notes: ['With `recursive`, the tree is changed if any file in it differs.'],
  params,

  async observe(host, given) {
    const wanted = withEntryParts(given)
    const entry = entryOf(wanted)
    if (!entry) warnOfUnused(host, wanted, ['etype', 'entity', 'permissions'], 'without state: present or absent')
    const [listing, dryRun] = await Promise.all([
      outputOf(host, wanted, getfacl(wanted)),
      entry ? outputOf(host, wanted, setfacl(wanted, entry, '--test')) : '',
    ])
    return { wanted, entry, acl: entriesIn(listing), differs: foreseesChange(dryRun) }
  },

  decide(_given, { wanted, entry, acl, differs }) {
    if (!entry) return unchanged({ acl, msg: 'current acl' })
    const fields = { acl, msg: `${entry} is ${wanted.state}` }
    if (!differs) return unchanged(fields)
    const change: Change = async (host) => ({
      acl: entriesIn(await outputOf(host, wanted, sh`${setfacl(wanted, entry)} && ${getfacl(wanted)}`)),
    })
    const note = `${wanted.path}: ${wanted.default ? 'default:' : ''}${entry} becomes ${wanted.state}`
    return { changes: [change], fields, differences: [{ note }] }
  },
})
