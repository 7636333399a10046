import { MusterError } from '../../../../core/errors.ts'
import { dialect, Sql } from '../sql.ts'

/** With an E before it, a backslash means the same whatever the server's settings. */
function literal(text: string): string {
  if (text.includes('\0')) throw new MusterError('text for PostgreSQL cannot hold a NUL character')
  return `${text.includes('\\') ? 'E' : ''}'${text.replace(/['\\]/g, '$&$&')}'`
}

export const { sql, joined } = dialect(literal)

export const words = (...parts: (Sql | false | undefined)[]): Sql => joined(parts, ' ')

// The server cuts a longer name short, and would then act on whatever has the shorter one.
const LONGEST_NAME = 63

export function checkName(name: string): void {
  if (name === '' || name.includes('\0') || Buffer.byteLength(name) > LONGEST_NAME) {
    throw new MusterError(`${JSON.stringify(name)} cannot be a name in PostgreSQL`, {
      hint: `A name has 1 to ${LONGEST_NAME} bytes.`,
    })
  }
}

/** The name of a database, a role or any other object. */
export function identifier(name: string): Sql {
  checkName(name)
  return new Sql(`"${name.replaceAll('"', '""')}"`)
}

/** The statement that gives an object the comment that is wanted, unless it has it. */
export const commentChange = (object: Sql, wanted: string | undefined, found: string | null | undefined): Sql[] =>
  wanted === undefined || wanted === (found ?? '') ? [] : [sql`COMMENT ON ${object} IS ${wanted}`]
