/** Keys whose values change from run to run. Only their type is compared. */
const VOLATILE = ['start', 'end', 'stop', 'delta', 'elapsed', 'atime', 'mtime', 'ctime', 'inode', 'dev', 'date']

const PATTERNS: [RegExp, string][] = [
  [/\.\d+\.\d{4}-\d\d-\d\d@\d\d:\d\d:\d\d~/g, '.BACKUP~'],
  [/^Paused for \d+\.\d+/, 'Paused for N'],
  [/[^\s'"]*\/ansible-(tmp|local|moduletmp)-[^\s'"]*/g, 'TEMPORARY'],
  [/\/var\/tmp\/\.muster-[^\s'"]*/g, 'TEMPORARY'],
]

const typeOf = (value: unknown) => (value === null ? 'null' : Array.isArray(value) ? 'list' : typeof value)

/** Takes out what two runs of the same tool would disagree on. `known` are texts to be replaced by their names. */
export function normalise(outcome, volatile: string[], known: Record<string, unknown>) {
  const texts = Object.entries(known).filter(([, value]) => typeof value === 'string' && value.length > 3)
  const plain = (text: string) =>
    PATTERNS.reduce(
      (done, [pattern, name]) => done.replace(pattern, name),
      texts.reduce((done, [name, value]) => done.replaceAll(value as string, `{${name}}`), text),
    )
  function visit(value) {
    if (typeof value === 'string') return plain(value)
    if (Array.isArray(value)) return value.map(visit)
    if (typeOf(value) !== 'object') return value
    // The cause of a failure is read from its message.
    const isVolatile = (key: string) => [...VOLATILE, ...volatile].includes(key) && !(key === 'msg' && value.failed)
    const entries = Object.entries(value).map(([key, item]) => {
      return [plain(key), isVolatile(key) ? `<${typeOf(item)}>` : visit(item)]
    })
    return Object.fromEntries(entries.sort(([one], [other]) => (one < other ? -1 : 1)))
  }
  return visit(outcome)
}
