import { asBoolean, asNumber, Float } from '../../../core/value.ts'
import { toText } from '../../../python/text.ts'
import { hostModule } from '../../sdk/host-module.ts'
import { oneOf, text } from '../../sdk/params.ts'
import { ParameterError } from '../../sdk/read-arguments.ts'
import { unchanged } from '../shared/decisions.ts'
import { CLIENT_NOTE, COLLECTIONS, execute, loginParams, query } from './mysql/client.ts'
import { identifier, keyword, sql } from './mysql/sql.ts'
import { Sql } from './sql.ts'

const isSwitch = (value: string) => value === 'ON' || value === 'OFF'

/** What two spellings of one value share: `1` is `ON`, `2.5` is `2.500000`, and a set of capitals has no order. */
function meaningOf(value: string, current: string): string | number | boolean {
  const truth = isSwitch(current) ? asBoolean(value) : undefined
  const isSet = /^[A-Z_\d,]+$/.test(current)
  return truth ?? asNumber(value) ?? (isSet ? value.toUpperCase().split(',').sort().join() : value)
}

function spell(value: string, current: string): Sql {
  const meaning = meaningOf(value, current)
  if (typeof meaning === 'boolean') return meaning ? sql`ON` : sql`OFF`
  if (/^(True|False)$/.test(value)) return value === 'True' ? sql`ON` : sql`OFF`
  return typeof meaning === 'number' ? new Sql(value.trim()) : sql`${value}`
}

export const mysqlVariables = hostModule({
  name: 'mysql_variables',
  collections: COLLECTIONS,
  summary: 'Read or set a global variable of a MySQL or MariaDB server.',
  notes: [CLIENT_NOTE, 'Unlike Ansible, it runs in check mode.'],
  params: {
    variable: text().required(),
    value: text().describe('Without it, the present value is returned as `msg`.'),
    mode: oneOf('global', 'persist', 'persist_only').default('global').describe('Only MySQL can persist a value.'),
    ...loginParams,
  },

  async observe(host, wanted) {
    const { variable, mode } = wanted
    const persisted = sql`SELECT 'persisted', VARIABLE_VALUE FROM performance_schema.persisted_variables`
    const rows = await query(host, wanted, [
      sql`SHOW GLOBAL VARIABLES WHERE Variable_name = ${variable}`,
      mode !== 'global' && sql`${persisted} WHERE VARIABLE_NAME = ${variable}`,
    ])
    const [current, stored] = rows.map(([, value = '']) => value)
    if (current !== undefined) return { current, stored }
    throw new ParameterError('variable', `variable not available: ${variable}`, 'SHOW GLOBAL VARIABLES lists them.')
  },

  decide(wanted, { current, stored }) {
    const { variable, value, mode } = wanted
    if (value === undefined) return unchanged({ msg: current })
    const places = { global: [current], persist: [current, stored], persist_only: [stored] }[mode]
    if (places.every((found) => found !== undefined && meaningOf(found, current) === meaningOf(value, current))) {
      return unchanged({ msg: 'Variable is already set to requested value.' })
    }
    const statement = sql`SET ${keyword(mode.toUpperCase())} ${identifier(variable)} = ${spell(value, current)}`
    const before = /^\d+\.\d+$/.test(current) ? toText(new Float(Number(current))) : current
    return {
      changes: execute(wanted, [statement]),
      fields: { msg: `Variable change succeeded prev_value=${before}`, queries: [statement.text] },
      differences: [{ before: `${variable}: ${before}\n`, after: `${variable}: ${value}\n` }],
    }
  },
})
