import { TaskFailure } from '../../../core/errors.ts'
import type { Fields } from '../../../core/value.ts'
import type { Host } from '../../sdk/host.ts'
import { hostModule } from '../../sdk/host-module.ts'
import { type Arguments, boolean, oneOf } from '../../sdk/params.ts'
import { ParameterError } from '../../sdk/read-arguments.ts'
import { SKIPPED_IN_CHECK_MODE } from '../shared/decisions.ts'
import { ask } from './mysql/answers.ts'
import { CLIENT_NOTE, COLLECTIONS, loginParams, query } from './mysql/client.ts'
import { linkParams, primaryParams, replicationStatements } from './mysql/replication.ts'
import { readVersion } from './mysql/server.ts'
import type { Sql } from './sql.ts'

/** The modes that read, with the result keys that say whether there was anything. Old names get the old key too. */
const READINGS = {
  getprimary: { statement: 'getprimary', role: 'primary', keys: ['Is_Primary'] },
  getreplica: { statement: 'getreplica', role: 'replica', keys: ['Is_Replica'] },
  getmaster: { statement: 'getprimary', role: 'primary', keys: ['Is_Primary', 'Is_Master'] },
  getslave: { statement: 'getreplica', role: 'replica', keys: ['Is_Replica', 'Is_Slave'] },
} as const
type Reading = keyof typeof READINGS

/** The modes that do not fail without `fail_on_error`, with what they say when done and when not. */
const COMMANDS = {
  startreplica: ['Replica started ', 'Replica already started (Or cannot be started)'],
  stopreplica: ['Replica stopped', 'Replica already stopped'],
  resetreplica: ['Replica reset', 'Replica already reset'],
  resetreplicaall: ['Replica reset', 'Replica already reset'],
  resetprimary: ['Primary reset', 'Primary already reset'],
} as const
type Command = keyof typeof COMMANDS

const params = {
  mode: oneOf(...(Object.keys({ ...READINGS, ...COMMANDS }) as (Reading | Command)[]), 'changeprimary')
    .oldChoices({
      changemaster: 'changeprimary',
      changereplication: 'changeprimary',
      startslave: 'startreplica',
      stopslave: 'stopreplica',
      resetslave: 'resetreplica',
      resetslaveall: 'resetreplicaall',
      resetmaster: 'resetprimary',
    })
    .default('getreplica'),
  ...primaryParams,
  ...linkParams,
  fail_on_error: boolean().default(false).describe('Fail, and not only warn, if a start, stop or reset is refused.'),
  ...loginParams,
}
type Wanted = Arguments<typeof params>

const isReading = (mode: string): mode is Reading => mode in READINGS

async function status(host: Host, wanted: Wanted, mode: Reading, statement: Sql): Promise<Fields> {
  const { role, keys } = READINGS[mode]
  const row = (await ask(host, wanted, [statement.text]))[0]?.rows[0]
  const reason = role === 'primary' ? '. Meaning: Binary logs are disabled' : ''
  return {
    ...(row ? Object.fromEntries(row) : { msg: `Server is not configured as mysql ${role}${reason}` }),
    ...Object.fromEntries(keys.map((key) => [key, row !== undefined])),
    changed: false,
    queries: [],
  }
}

async function command(host: Host, wanted: Wanted, mode: Command, statement: Sql): Promise<Fields> {
  const [done, notDone] = COMMANDS[mode]
  const queries = [statement.text]
  try {
    await query(host, wanted, [statement])
    return { changed: true, msg: done, queries }
  } catch (error) {
    if (wanted.fail_on_error || !(error instanceof TaskFailure)) throw error
    host.warn(`${statement.text} failed: ${error.message}`, 'Set fail_on_error: true to fail the task for this.')
    return { changed: false, msg: notDone, queries }
  }
}

export const mysqlReplication = hostModule({
  name: 'mysql_replication',
  collections: COLLECTIONS,
  summary: 'Read, set up, start, stop or reset replication on a MySQL or MariaDB server.',
  notes: [CLIENT_NOTE, 'It is skipped in check mode. Each mode but those that read is a change in every run.'],
  params,

  async act(host, wanted) {
    if (host.check) return SKIPPED_IN_CHECK_MODE
    const { mode, primary_password: password } = wanted
    const version = await readVersion(host, wanted)
    const statements = replicationStatements(wanted, version)
    if (isReading(mode)) return { fields: await status(host, wanted, mode, statements[READINGS[mode].statement]) }
    if (mode !== 'changeprimary') return { fields: await command(host, wanted, mode, statements[mode]) }
    if (!statements.changeprimary) {
      throw new ParameterError('mode', 'changeprimary needs a setting to change, such as primary_host')
    }
    await query(host, wanted, [statements.changeprimary])
    const shown = replicationStatements({ ...wanted, primary_password: password && '********' }, version)
    return { fields: { changed: true, queries: [shown.changeprimary?.text] } }
  },
})
