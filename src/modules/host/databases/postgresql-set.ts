import { MusterError } from '../../../core/errors.ts'
import { type Change, hostModule } from '../../sdk/host-module.ts'
import { type Arguments, boolean, text } from '../../sdk/params.ts'
import { ParameterError } from '../../sdk/read-arguments.ts'
import { CLIENT_NOTE, COLLECTIONS, databaseParam, execute, loginParams } from './postgresql/client.ts'
import { hasValue, isList, listItems, readSetting, respelt, type Setting, valueFields } from './postgresql/settings.ts'
import { joined, sql } from './postgresql/sql.ts'
import { Sql } from './sql.ts'

function parameterName(name: string, parameter: string): string {
  if (/^[a-z_]\w*(\.[a-z_]\w*)*$/i.test(name)) return name
  throw new ParameterError(parameter, `${JSON.stringify(name)} cannot be the name of a parameter`)
}

const params = {
  name: text().map(parameterName).required(),
  value: text().describe('`default` does what `reset` does.'),
  reset: boolean().default(false).describe('Remove the parameter from postgresql.auto.conf.'),
  login_db: databaseParam(),
  ...loginParams,
}

/** `undefined` for a reset. */
function wantedValue({ value, reset }: Arguments<typeof params>, found: Setting): string | undefined {
  if (reset && value !== undefined) throw new ParameterError('reset', 'parameters are mutually exclusive: value|reset')
  if (!reset && value === undefined) throw new ParameterError('value', 'one of the following is required: value, reset')
  return value === undefined || value.toLowerCase() === 'default' ? undefined : respelt(value, found)
}

function statementFor(value: string | undefined, found: Setting): Sql | undefined {
  const name = new Sql(found.name)
  if (value === undefined) return found.written === null ? undefined : sql`ALTER SYSTEM RESET ${name}`
  if (hasValue(found, value)) return undefined
  const items = isList(found) ? listItems(value) : [value]
  if (items.length > 0) return sql`ALTER SYSTEM SET ${name} = ${joined(items)}`
  const hint = 'Give value: default, or empty it in postgresql.conf.'
  throw new MusterError(`ALTER SYSTEM would store an empty ${found.name} as one item with no name`, { hint })
}

export const postgresqlSet = hostModule({
  name: 'postgresql_set',
  collections: COLLECTIONS,
  summary: "Set one of a PostgreSQL server's parameters with ALTER SYSTEM, and reload the server.",
  notes: [
    CLIENT_NOTE,
    'A value that only waits for a restart is no change, and `restart_required` stays true until then.',
  ],
  params,

  observe: (host, wanted) => readSetting(host, wanted, wanted.name),

  decide(wanted, found) {
    const value = wantedValue(wanted, found)
    const statement = statementFor(value, found)
    const atStart = found.context === 'postmaster'
    const fields = {
      name: wanted.name,
      context: found.context,
      prev_val_pretty: found.pretty,
      value_pretty: (statement && value) ?? found.pretty,
      value: valueFields(found),
      restart_required: found.pending_restart || (atStart && statement !== undefined),
      queries: [],
    }
    if (!statement) return { changes: [], fields }
    const readBack: Change = async (host) => {
      const now = await readSetting(host, wanted, wanted.name)
      return { value_pretty: now.pretty, value: valueFields(now) }
    }
    const alter = execute(wanted, [statement, sql`SELECT pg_reload_conf()`], { queries: [statement.text] })
    return { changes: atStart ? alter : [...alter, readBack], fields, differences: [{ note: statement.text }] }
  },
})
