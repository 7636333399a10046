import { didYouMean } from '../../core/nearest.ts'
import { parseLiteral } from '../../python/literal.ts'
import { TemplateSyntaxError } from './source.ts'

/** The settings that change how a template's text is read. */
export interface Dialect {
  readonly variableStart: string
  readonly variableEnd: string
  readonly blockStart: string
  readonly blockEnd: string
  readonly commentStart: string
  readonly commentEnd: string
  readonly trimBlocks: boolean
  readonly lstripBlocks: boolean
  readonly newlineSequence: string
  readonly keepTrailingNewline: boolean
  /** YAML has already read the escapes in a playbook's text, so inside `{{ }}` a backslash stands for itself. */
  readonly literalBackslashes: boolean
}

export const FILE_DIALECT: Dialect = {
  variableStart: '{{',
  variableEnd: '}}',
  blockStart: '{%',
  blockEnd: '%}',
  commentStart: '{#',
  commentEnd: '#}',
  trimBlocks: true,
  lstripBlocks: false,
  newlineSequence: '\n',
  keepTrailingNewline: false,
  literalBackslashes: false,
}

export const INLINE_DIALECT: Dialect = { ...FILE_DIALECT, literalBackslashes: true }

/** By the names that a header and the `template` lookup use. */
const SETTINGS: ReadonlyMap<string, keyof Dialect> = new Map([
  ['variable_start_string', 'variableStart'],
  ['variable_end_string', 'variableEnd'],
  ['block_start_string', 'blockStart'],
  ['block_end_string', 'blockEnd'],
  ['comment_start_string', 'commentStart'],
  ['comment_end_string', 'commentEnd'],
  ['trim_blocks', 'trimBlocks'],
  ['lstrip_blocks', 'lstripBlocks'],
  ['newline_sequence', 'newlineSequence'],
  ['keep_trailing_newline', 'keepTrailingNewline'],
])

/** Applies a first line such as `#jinja2: lstrip_blocks: True`, and says where the template itself starts. */
export function readHeader(text: string, base: Dialect): { dialect: Dialect; start: number } {
  const [line, settings] = /^#jinja2:([^\n]*)\n?/.exec(text) ?? []
  if (line === undefined || settings === undefined) return { dialect: base, start: 0 }
  const span = { start: 0, end: line.trimEnd().length }
  let dialect = base
  for (const setting of settings.match(/(?:"[^"]*"|'[^']*'|[^,])+/g) ?? []) {
    const [name = '', written = ''] = setting.split(/:(.*)/s).map((part) => part.trim())
    const key = SETTINGS.get(name)
    if (!key) {
      throw new TemplateSyntaxError(`unknown #jinja2 setting "${name}"`, span, didYouMean(name, SETTINGS.keys()))
    }
    const isSwitch = typeof base[key] === 'boolean'
    // Older releases took "True" in quotes, and many templates have it.
    const value = parseLiteral(isSwitch ? written.replace(/["']/g, '') : written)
    if (typeof value !== typeof base[key] || value === '') {
      throw new TemplateSyntaxError(`${name} must be ${isSwitch ? 'True or False' : 'text in quotes'}`, span)
    }
    dialect = { ...dialect, [key]: value }
  }
  return { dialect, start: line.length }
}
