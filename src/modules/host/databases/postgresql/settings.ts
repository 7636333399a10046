import { asBoolean } from '../../../../core/value.ts'
import type { Host } from '../../../sdk/host.ts'
import { type Login, select } from './client.ts'
import { sql } from './sql.ts'

/** One of the server's parameters. */
export interface Setting {
  readonly name: string
  /** In `unit`s. */
  readonly setting: string
  readonly unit: string | null
  readonly pretty: string
  readonly vartype: string
  readonly context: string
  readonly pending_restart: boolean
  /** What ALTER SYSTEM has written for it. */
  readonly written: string | null
}

export async function readSetting(host: Host, login: Login, name: string): Promise<Setting> {
  // pg_settings lacks a parameter of an extension that is not loaded. Any other that it lacks is an error.
  const pretty = name.includes('.') ? sql`coalesce(current_setting(${name}, true), '')` : sql`current_setting(${name})`
  const query = sql`SELECT coalesce(s.name, asked) AS name, coalesce(setting, pretty) AS setting, unit, pretty,
      coalesce(vartype, 'string') AS vartype, coalesce(context, 'user') AS context,
      coalesce(pending_restart, false) AS pending_restart,
      (SELECT f.setting FROM pg_file_settings f WHERE lower(f.name) = lower(asked)
        AND f.sourcefile LIKE '%/postgresql.auto.conf' ORDER BY seqno DESC LIMIT 1) AS written
    FROM (SELECT ${name}::text AS asked, ${pretty} AS pretty) AS one LEFT JOIN pg_settings s ON lower(s.name) = lower(asked)`
  const [found] = await select<Setting>(host, login, query)
  return found as Setting
}

const BYTES = { B: 1, kB: 2 ** 10, MB: 2 ** 20, GB: 2 ** 30, TB: 2 ** 40 }
const MILLISECONDS = { us: 0.001, ms: 1, s: 1000, min: 60_000, h: 3_600_000, d: 86_400_000 }
const UNITS = new Map(Object.entries({ ...BYTES, ...MILLISECONDS }))

/** Such as `8kB` or `min`, in bytes or milliseconds. */
function sizeOf(text: string): number {
  const [, amount, unit = ''] = /^(-?[\d.]*)\s*([a-zA-Z]*)$/.exec(text) ?? []
  return Number(amount || 1) * (UNITS.get(unit) ?? Number.NaN)
}

/** The value in the result: a size in bytes, and any other in the parameter's own unit. */
export function valueFields({ setting, unit, vartype }: Setting) {
  if (unit?.endsWith('B')) return { value: Number(setting) * (Number(setting) > 0 ? sizeOf(unit) : 1), unit: 'b' }
  return { value: vartype === 'integer' ? Number(setting) : setting, unit }
}

// The server quotes each item of these, so a list must be given as one.
const LISTS = /^(search_path|temp_tablespaces|unix_socket_directories|(shared|session|local)_preload_libraries)$/

export const isList = ({ name }: Setting) => LISTS.test(name)

export const listItems = (value: string): string[] =>
  (value.match(/"(?:[^"]|"")*"|[^,\s](?:[^,]*[^,\s])?/g) ?? []).map((item) =>
    item.startsWith('"') ? item.slice(1, -1).replaceAll('""', '"') : item,
  )

/** As the server wants it spelt: YAML makes True of `on`, and units of size have capitals. */
export function respelt(value: string, { unit, vartype }: Setting): string {
  if (vartype !== 'string' && /^(True|False)$/.test(value)) return value === 'True' ? 'on' : 'off'
  if (!unit?.endsWith('B')) return value
  return value.replace(/[kmgt]?b$/i, (given) => given.toUpperCase().replace('KB', 'kB'))
}

function meaningOf(value: string, found: Setting): string | number | boolean {
  const { vartype, unit } = found
  if (isList(found)) return listItems(value).join('\0')
  if (vartype === 'string') return value
  if (vartype === 'bool' || vartype === 'enum') return asBoolean(value) ?? value.toLowerCase()
  if (vartype === 'integer' && /^0\d+$/.test(value)) return Number.parseInt(value, 8)
  const amount = unit && /[a-z]$/i.test(value) ? sizeOf(value) / sizeOf(unit) : Number(value)
  return vartype === 'integer' ? Math.round(amount) : amount
}

/** Whether the parameter has this value, or will after a restart. `1GB` is `1024MB`, and `yes` is `on`. */
export const hasValue = (found: Setting, value: string): boolean =>
  meaningOf(value, found) === meaningOf(found.written ?? (found.unit ? found.setting : found.pretty), found)
