import { option, sh } from '../../../connection/script.ts'
import { bytesFromText, textFromBytes } from '../../../python/surrogate-escape.ts'
import { failureOf, type Host } from '../../sdk/host.ts'
import { type Change, type Decision, hostModule } from '../../sdk/host-module.ts'
import { type Arguments, boolean, oneOf, path } from '../../sdk/params.ts'
import { atMostOne, ParameterError } from '../../sdk/read-arguments.ts'
import { cheaply, combine, quietly, withFields } from '../shared/decisions.ts'
import { type FoundPath, observeFile, textOf } from '../shared/observe-path.ts'
import { needs, PLAIN_LANGUAGE } from '../shared/survey.ts'
import { ensureAbsent, ensureContent } from '../shared/write-file.ts'
import { accountName } from './accounts/accounts.ts'
import { jobNames, variableNames, withJob, withVariable } from './crontab.ts'
import { oneLine } from './one-line.ts'

const params = {
  name: oneLine().describe(
    'Tells the job apart from others. With `env`, the name of the variable. By default, the job itself.',
  ),
  job: oneLine().aliases('value'),
  state: oneOf('present', 'absent').default('present'),
  user: accountName().unsetIfEmpty(),
  minute: oneLine().default('*'),
  hour: oneLine().default('*'),
  day: oneLine().default('*').aliases('dom'),
  month: oneLine().default('*'),
  weekday: oneLine().default('*').aliases('dow'),
  special_time: oneOf('reboot', 'hourly', 'daily', 'weekly', 'monthly', 'yearly', 'annually'),
  reboot: boolean().describe('The old form of `special_time: reboot`.'),
  disabled: boolean().default(false).describe('Write the job as a comment.'),
  cron_file: path().unsetIfEmpty().describe("A file in /etc/cron.d, instead of a user's table."),
  env: boolean().default(false).describe('Set a variable instead of a job.'),
  insertafter: oneLine().describe('The variable to put this one after.'),
  insertbefore: oneLine(),
  backup: boolean().default(false),
}
type Wanted = Arguments<typeof params>

function jobLine(wanted: Wanted, job: string): string {
  const { minute, hour, day, month, weekday, user, cron_file, disabled } = wanted
  const special = wanted.reboot ? 'reboot' : wanted.special_time
  const times = [minute, hour, day, month, weekday]
  if (special && times.some((time) => time !== '*')) {
    throw new ParameterError('special_time', 'give either special_time, or times and dates')
  }
  if (cron_file !== undefined && user === undefined) {
    throw new ParameterError('cron_file', 'a job in cron_file needs a user')
  }
  const words = [...(special ? [`@${special}`] : times), ...(cron_file === undefined ? [] : [user]), job]
  return (disabled ? '#' : '') + words.join(' ')
}

function edited(rows: readonly string[], wanted: Wanted): readonly string[] {
  const { state, env, insertafter, insertbefore } = wanted
  // Until 2.12 a job needed no name.
  const name = wanted.name ?? (env ? undefined : wanted.job)
  if (name === undefined) throw new ParameterError('name', 'missing required arguments: name')
  atMostOne(wanted, 'insertafter', 'insertbefore')
  const job = state === 'present' ? wanted.job : undefined
  if (state === 'present' && job === undefined) throw new ParameterError('job', 'missing required arguments: job')
  if (env && !/^[^\s#=]+$/.test(name)) throw new ParameterError('name', `"${name}" cannot name a variable`)
  if (env) return withVariable(rows, name, job, wanted)
  if (insertafter ?? insertbefore) {
    throw new ParameterError('env', 'insertafter and insertbefore are only for env: true')
  }
  return withJob(rows, name, job === undefined ? undefined : jobLine(wanted, job))
}

// Only root may name a user, even itself.
const crontabOf = (user: string | undefined) =>
  user === undefined ? sh`crontab` : sh`set -- ${option('-u', user)}; [ "$(id -un)" != "$2" ] || set --; crontab "$@"`

async function readTable(host: Host, user: string | undefined): Promise<string> {
  const script = sh`${needs('crontab', 'Install cron or cronie in an earlier task.')}; ${PLAIN_LANGUAGE}; ${crontabOf(user)} -l`
  const completed = await host.run(script)
  // A table that could not be read must not be taken for an empty one, and replaced.
  const empty = host.check ? /no crontab for|unknown/ : /no crontab for/
  if (completed.status !== 0 && !empty.test(completed.stderr.toString())) throw failureOf(completed)
  return textFromBytes(completed.stdout)
}

function write({ user }: Wanted, file: FoundPath | undefined, before: string, after: string): Decision {
  if (file && after.trim() === '') return ensureAbsent(file)
  if (file) return quietly(ensureContent(file, after, { mode: file.status ? undefined : 0o644 }))
  const install = cheaply(sh`${crontabOf(user)} -`, bytesFromText(after))
  return { changes: [install], differences: [{ path: `crontab${user ? ` of ${user}` : ''}`, before, after }] }
}

function backUp(table: string): Change {
  const script = sh`file=$(mktemp /tmp/crontabXXXXXXXX) && cat >"$file" && printf %s "$file"`
  return async (host) => ({ backup_file: await host.output(script, { stdin: bytesFromText(table) }) })
}

export const cron = hostModule({
  name: 'cron',
  summary: 'Add, change or remove a cron job or variable.',
  params,

  async observe(host, { cron_file, user }) {
    if (cron_file === undefined) return { table: await readTable(host, user) }
    if (cron_file === '/etc/crontab') {
      throw new ParameterError('cron_file', "/etc/crontab is the system's own", 'Name a file in /etc/cron.d.')
    }
    if (/[^\w-]/.test(cron_file.replace(/.*\//, ''))) {
      host.warn(`some crons ignore ${cron_file}`, 'Use only letters, digits, dashes and underscores in its name.')
    }
    const file = await observeFile(host, /^[/~$]/.test(cron_file) ? cron_file : `/etc/cron.d/${cron_file}`)
    return { file, table: textOf(file) }
  },

  decide(wanted, { file, table }) {
    const before = table === '' ? [] : table.replace(/\n$/, '').split('\n')
    const rows = edited(before, wanted)
    const fields = { jobs: jobNames(rows), envs: variableNames(rows), cron_file: wanted.cron_file }
    if (rows.join('\n') === before.join('\n')) return { changes: [], fields }
    const decision = write(wanted, file, table, rows.map((row) => `${row}\n`).join(''))
    return withFields(combine({ changes: wanted.backup ? [backUp(table)] : [] }, decision), fields)
  },
})
