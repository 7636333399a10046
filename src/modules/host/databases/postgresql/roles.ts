import type { Host } from '../../../sdk/host.ts'
import { ParameterError } from '../../../sdk/read-arguments.ts'
import { type Login, select } from './client.ts'
import { joined, sql } from './sql.ts'

/** From each of these roles that exists to the roles that it is a member of. */
export async function readMemberships(host: Host, login: Login, names: readonly string[]) {
  const query = sql`SELECT rolname AS name,
      ARRAY(SELECT DISTINCT pg_get_userbyid(roleid) FROM pg_auth_members WHERE member = r.oid ORDER BY 1) AS groups
    FROM pg_roles r WHERE rolname::text = ANY (ARRAY[${joined(names)}]::text[])`
  const rows = await select<{ name: string; groups: string[] }>(host, login, query)
  return new Map(rows.map(({ name, groups }) => [name, groups]))
}

/** The names that `exists` accepts. Any other fails the task, or without `fail_on_role` gives a warning. */
export function existingRoles<P extends string>(
  host: Host,
  args: Readonly<Record<P, readonly string[]>> & { readonly fail_on_role: boolean },
  parameter: P,
  exists: (name: string) => boolean,
): string[] {
  for (const name of args[parameter].filter((name) => !exists(name))) {
    const message = `role "${name}" does not exist`
    if (args.fail_on_role) throw new ParameterError(parameter, message, 'Add it first, with postgresql_user.')
    host.warn(`${message}, so it is passed over`)
  }
  return [...new Set(args[parameter].filter(exists))]
}
