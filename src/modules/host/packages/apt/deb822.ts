type FieldValue = string | number | boolean | readonly string[] | undefined

const IRREGULAR_NAMES: Record<string, string> = { name: 'X-Repolib-Name', uris: 'URIs' }

const fieldName = (parameter: string) =>
  IRREGULAR_NAMES[parameter] ?? parameter.replaceAll('_', '-').replace(/\b[a-z]/g, (letter) => letter.toUpperCase())

/** What follows a field's colon. Further lines are indented, and a dot stands for an empty one. */
function spell(value: Exclude<FieldValue, undefined>): string {
  if (typeof value === 'boolean') return value ? ' yes' : ' no'
  const text = [value].flat().join(' ')
  if (!/[\r\n]/.test(text)) return text && ` ${text}`
  const rows = text.trim().split(/\r\n?|\n/)
  return rows.map((row) => `\n    ${row.trim() || '.'}`).join('')
}

/** A `.sources` file. The fields are in the order of their parameters' names, as Ansible has them. */
export const stanzaOf = (fields: Readonly<Record<string, FieldValue>>): string =>
  Object.entries(fields)
    .sort(([one], [other]) => (one < other ? -1 : 1))
    .map(([parameter, value]) => (value === undefined ? '' : `${fieldName(parameter)}:${spell(value)}\n`))
    .join('')

/** The name of a repository's files, without their extensions. */
export const fileStem = (name: string): string =>
  name
    .toLowerCase()
    .replace(/[_\s]+/g, '-')
    .replace(/[^a-z0-9-]/g, '')
