import type { Dict, Fields } from '../../../../core/value.ts'
import type { Host } from '../../../sdk/host.ts'
import { LIMITS, requirementsOf } from './account-options.ts'
import { accountOf, isLocked, NATIVE } from './accounts.ts'
import { ask } from './answers.ts'
import { type Login, query } from './client.ts'
import { maskHashes, textAt } from './information.ts'
import { formatPrivileges, parseGrants } from './privileges.ts'
import { sql } from './sql.ts'

const unlessEmpty = <T>(entries: (readonly [string, T])[]) =>
  entries.length > 0 ? Object.fromEntries(entries) : undefined

function describeUser(row: Dict, statements: readonly string[]): Fields {
  const limits = [...LIMITS].map(([name, column]) => [name, Number(textAt(row, column))] as const)
  const requirements = [...requirementsOf((column) => textAt(row, column))]
  return {
    name: textAt(row, 'User'),
    host: textAt(row, 'Host'),
    priv: formatPrivileges(parseGrants(statements)),
    plugin: textAt(row, 'plugin') || NATIVE,
    plugin_hash_string: textAt(row, 'Password') || textAt(row, 'authentication_string'),
    locked: statements.some(isLocked),
    resource_limits: unlessEmpty(limits.filter(([, limit]) => limit !== 0)),
    tls_requires: unlessEmpty(requirements.map(([name, value]) => [name, value || null])),
  }
}

/** Each account, in the parameters that mysql_user would make it from. */
export async function readUsersInfo(host: Host, login: Login): Promise<Fields[]> {
  const [answer] = await ask(host, login, ['SELECT * FROM mysql.user'])
  const users = maskHashes(answer?.rows ?? []).filter((row) => row.get('is_role') !== 'Y')
  const statements = users.flatMap((row) => {
    const account = accountOf(textAt(row, 'User'), textAt(row, 'Host'))
    return [sql`SHOW CREATE USER ${account}`, sql`SHOW GRANTS FOR ${account}`]
  })
  const shown = (await query(host, login, statements)).flat().join('\0')
  const blocks = shown.split(/\0(?=CREATE USER )/)
  return users.map((row, at) => describeUser(row, blocks[at]?.split('\0') ?? []))
}
