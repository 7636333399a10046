import { Lexer, type YAMLError } from 'yaml'
import { MusterError, type Position } from '../core/errors.ts'
import { type Composed, compose } from './compose.ts'
import { keylessListNear } from './keyless-list.ts'
import { Tree } from './tree.ts'

export interface Syntax {
  readonly tree: Tree
  readonly documents: Composed['documents']
}

export function parseSyntax(written: string, file: string): Syntax {
  const tree = new Tree(written.replace(/^\uFEFF/, '').replace(/\r\n?/g, '\n'), file)
  const { documents, error } = ignoringContinuationIndent(() => compose(tree))
  if (error) throw syntaxError(error, tree)
  return { tree, documents }
}

type LexerStep = (this: { indentNext: number }) => Generator<string, unknown>

/**
 * Ansible lets the later lines of a quoted or bracketed value start in any column. The library has no option for that,
 * so two private steps of its lexer are wrapped while it runs, and its version is pinned.
 */
function ignoringContinuationIndent<T>(parse: () => T): T {
  const lexer = Lexer.prototype as unknown as Record<'parseQuotedScalar' | 'parseFlowCollection', LexerStep>
  const { parseQuotedScalar, parseFlowCollection } = lexer
  const relaxed = (step: LexerStep): LexerStep =>
    function* () {
      const indent = this.indentNext
      this.indentNext = 0
      const next = yield* step.call(this)
      this.indentNext = indent
      return next
    }
  lexer.parseQuotedScalar = relaxed(parseQuotedScalar)
  lexer.parseFlowCollection = relaxed(parseFlowCollection)
  try {
    return parse()
  } finally {
    Object.assign(lexer, { parseQuotedScalar, parseFlowCollection })
  }
}

export function unquotedTemplate(at: Position): MusterError {
  return new MusterError('a value that starts with {{ must be in quotes', {
    at: { ...at, length: 2 },
    hint: 'YAML reads a bare { as the start of a dictionary. Quote the whole value, as in "{{ name }}/path".',
  })
}

const HINTS: Partial<Record<YAMLError['code'], string>> = {
  BAD_INDENT: 'Keys of one dictionary, and items of one list, must start in the same column.',
  BLOCK_AS_IMPLICIT_KEY: 'Put a value that contains ": " in quotes. If the next line is a key, check its indentation.',
  MULTILINE_IMPLICIT_KEY: 'Check that the key ends in a colon and a space, and is indented like its neighbours.',
  BAD_DQ_ESCAPE: 'Inside double quotes a backslash starts an escape. Double it, or use single quotes.',
  BAD_SCALAR_START: 'Put the value in quotes.',
  UNEXPECTED_TOKEN: 'Check the indentation. A value that starts with a quote or a bracket must end with it.',
}

/** Slips of copying and typing that the parser notices only by what they do to the next line. */
const SLIPS = [
  { pattern: /^```/, message: 'this line is a Markdown code fence', hint: 'Remove it, and the one that closes it.' },
  {
    pattern: /(?<=^ *|\S:|^ *-)\u00A0/,
    message: 'this is a no-break space',
    hint: 'Type an ordinary space in its place.',
  },
  { pattern: /(?<=^ *)\t(?=\s*\S)/, message: 'tabs are not allowed as indentation', hint: 'Indent with spaces.' },
]

function slipNear({ file, line }: Position, text: string): MusterError | undefined {
  const first = Math.max(1, line - 1)
  for (const [index, written] of text
    .split('\n', line + 1)
    .slice(first - 1)
    .entries()) {
    for (const { pattern, message, hint } of SLIPS) {
      const column = written.search(pattern) + 1
      if (column > 0) {
        return new MusterError(`invalid YAML: ${message}`, { at: { file, line: first + index, column }, hint })
      }
    }
  }
  return undefined
}

function syntaxError({ code, message, pos: [start, end] }: YAMLError, tree: Tree) {
  const { text } = tree
  const at = tree.locate(start, end)
  const lineStart = start - at.column + 1
  const beforeTemplate = /^[ -]*(?:[^\s'"#{][^\n:]*: +|- +)(?=\{[{%])/.exec(text.slice(lineStart, start + 200))
  if (beforeTemplate) return unquotedTemplate(tree.locate(lineStart + beforeTemplate[0].length))
  const slip = slipNear(at, text) ?? keylessListNear(at, text)
  if (slip) return slip
  // The library quotes the text that it stumbled on, which may be a password.
  const cause = code === 'RESOURCE_EXHAUSTION' ? 'it is nested too deeply' : message.replace(/: ".*"$/s, '')
  return new MusterError(`invalid YAML: ${cause.charAt(0).toLowerCase()}${cause.slice(1)}`, { at, hint: HINTS[code] })
}
