import { ParameterError } from '../../../sdk/read-arguments.ts'

/** One statement of the user's SQL. */
export interface Statement {
  /** As psql must be given it, to pass it on unchanged. */
  readonly code: string
  /** Its keywords and bare names, in capitals. */
  readonly words: readonly string[]
}

const WORD = /[A-Za-z_\u0080-\uffff][\w$\u0080-\uffff]*/
const TOKEN = new RegExp(
  [
    /[eE]'(?:[^'\\]+(?=['\\])|''|\\[\s\S])*'(?!')/,
    /'[^']*'|"[^"]*"|--[^\n\r]*|\/\*/,
    /\$([A-Za-z_\u0080-\uffff][\w\u0080-\uffff]*|)\$[\s\S]*?\$\1\$/,
    /[eE]'|\$(?:[A-Za-z_\u0080-\uffff][\w\u0080-\uffff]*)?\$/,
    WORD,
    /[\s\S]/,
  ]
    .map(({ source }) => source)
    .join('|'),
  'y',
)
const UNCLOSED = /^(?:[eE]?'|"|\$[^$]*\$)$/
const WHOLE_WORD = new RegExp(`^${WORD.source}$`)

const mistake = (what: string, hint?: string) => new ParameterError('query', `the query has ${what}`, hint)

/** Comments nest. */
function endOfComment(query: string, start: number): number {
  let depth = 0
  for (const { 0: mark, index } of query.slice(start).matchAll(/\/\*|\*\//g)) {
    depth += mark === '/*' ? 1 : -1
    if (depth === 0) return start + index + mark.length
  }
  throw mistake('a comment that is never closed')
}

function* tokensOf(query: string): Generator<string> {
  if (query.includes('\0')) throw mistake('a NUL character')
  for (let at = 0; at < query.length; ) {
    TOKEN.lastIndex = at
    const [found = ''] = TOKEN.exec(query) ?? []
    const token = found === '/*' ? query.slice(at, endOfComment(query, at)) : found
    if (UNCLOSED.test(token)) throw mistake(`a ${token} that is never closed`)
    if (token === '\\') throw mistake('a backslash outside quotes', "Run psql's own commands with the command module.")
    yield token
    at += token.length
  }
}

/** Splits SQL at its semicolons, and hides from psql what it would act on itself: a semicolon, or a `:variable`. */
export function statementsOf(query: string): Statement[] {
  const statements: Statement[] = []
  let [code, words, depth] = ['', [] as string[], 0]
  for (const token of [...tokensOf(query), '\n', ';']) {
    depth += Number(token === '(') - Number(token === ')')
    if (token === ';' && depth === 0) {
      if (words.length > 0) statements.push({ code, words })
      code = ''
      words = []
      continue
    }
    code += token === ';' || token === ':' ? `\\${token}` : token
    if (WHOLE_WORD.test(token)) words.push(token.toUpperCase())
  }
  if (depth !== 0) throw mistake('a parenthesis without its partner')
  if (statements.length === 0) throw mistake('no statement')
  if (statements.some(({ words }) => words[0] === 'COPY' && /(FROM|TO) STD(IN|OUT)\b/.test(words.join(' ')))) {
    throw mistake('a COPY from STDIN or to STDOUT', 'Copy a file, or restore a dump with postgresql_db.')
  }
  return statements
}
