import { hostModule } from '../../../sdk/host-module.ts'
import { type Arguments, boolean, oneOf, path } from '../../../sdk/params.ts'
import { ParameterError } from '../../../sdk/read-arguments.ts'
import { quietly, withFields } from '../../shared/decisions.ts'
import { linesWithEnds, withFinalNewline } from '../../shared/file-text.ts'
import { observeFile, textOf } from '../../shared/observe-path.ts'
import { wordsOf } from '../../shared/program-output.ts'
import { backupParam, ensureContent } from '../../shared/write-file.ts'
import { column, partOfLine } from '../parameters.ts'

const ITEMS = wordsOf(`as chroot core cpu data fsize locks maxlogins maxsyslogins memlock msgqueue nice nofile nproc
  priority rss rtprio sigpending stack`)

const params = {
  domain: column().required().describe('A user, a `@group`, a range of ids, or `*`.'),
  limit_type: oneOf('soft', 'hard', '-').required(),
  limit_item: oneOf(...ITEMS).required(),
  value: column().required(),
  use_max: boolean().default(false).describe("Keep the file's value if it is higher."),
  use_min: boolean().default(false).describe("Keep the file's value if it is lower."),
  comment: partOfLine().describe('Goes at the end of the line, when that is written.'),
  dest: path().default('/etc/security/limits.conf'),
  backup: backupParam,
}
type Wanted = Arguments<typeof params>

const isPriority = (item: string) => item === 'nice' || item === 'priority'

/** NaN for what is no amount. */
function amountOf(item: string, value: string): number {
  if (!isPriority(item) && ['unlimited', 'infinity', '-1'].includes(value)) return Number.POSITIVE_INFINITY
  return /^[+-]?\d+$/.test(value) ? Number(value) : Number.NaN
}

function checkWanted({ limit_item: item, value, use_max, use_min }: Wanted): void {
  if (use_max && use_min) throw new ParameterError('use_min', 'parameters are mutually exclusive: use_max|use_min')
  const amount = amountOf(item, value)
  const fits = isPriority(item) ? amount >= -20 && amount <= 19 : amount >= 0
  if (fits || (item === 'chroot' && value.startsWith('/'))) return
  const range = isPriority(item) ? 'a whole number from -20 to 19' : 'a whole number, unlimited, infinity or -1'
  throw new ParameterError('value', `the value ${value} is invalid for ${item}`, `Give ${range}.`)
}

function satisfies(present: string, { limit_item: item, value, use_max, use_min }: Wanted): boolean {
  const [have, want] = [amountOf(item, present), amountOf(item, value)]
  return present === value || (use_max && have >= want) || (use_min && have <= want)
}

function lineFor({ domain, limit_type, limit_item, value }: Wanted, comment: string | undefined): string {
  return `${[domain, limit_type, limit_item, value, ...(comment ? [`#${comment}`] : [])].join('\t')}\n`
}

/** What a line becomes, or `undefined` if it is not about this limit. */
function revised(line: string, wanted: Wanted): string | undefined {
  const [setting = '', ...comment] = line.trimEnd().split('#')
  const [domain, type, item, value] = wordsOf(setting)
  if (domain !== wanted.domain || type !== wanted.limit_type || item !== wanted.limit_item) return undefined
  return value !== undefined && satisfies(value, wanted) ? line : lineFor(wanted, wanted.comment ?? comment.join('#'))
}

export const pamLimits = hostModule({
  name: 'pam_limits',
  collections: ['community.general'],
  summary: 'Set a resource limit for logins, in limits.conf or a file like it.',
  notes: ['A missing file is created. `backup` makes a copy only when the file changes.'],
  params,

  observe(host, wanted) {
    checkWanted(wanted)
    return observeFile(host, wanted.dest)
  },

  decide(wanted, file) {
    const before = linesWithEnds(textOf(file))
    const revisions = before.map((line) => revised(line, wanted))
    const existing = revisions.findLast((line) => line !== undefined)
    const msg = existing ?? lineFor(wanted, wanted.comment)
    const kept = before.map((line, index) => revisions[index] ?? line).join('')
    const written = ensureContent(file, existing ? kept : withFinalNewline(kept) + msg, { backup: wanted.backup })
    return withFields(quietly(written, 'backup_file'), { msg, ...(wanted.backup && { backup_file: '' }) })
  },
})
