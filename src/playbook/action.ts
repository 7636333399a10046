import { withoutBuiltin } from '../core/builtin-names.ts'
import { MusterError, type Position, type Problem } from '../core/errors.ts'
import { didYouMean, nearest } from '../core/nearest.ts'
import { authored, type Raw, type RawDict, Template } from '../core/value.ts'
import { parseKeyValues, wordsOfLine } from '../words/key-value.ts'
import { keyPosition, type Layout, layouts, positionWithin, valuePosition } from '../yaml/positions.ts'
import { writtenText } from '../yaml/variables.ts'
import { ansibleModuleName } from './ansible-modules.ts'
import type { Context } from './context.ts'
import { Entry, type Field, isText, wrongKind } from './entry.ts'
import { type Action, FREE_FORM } from './model.ts'
import {
  dropIdleArguments,
  dropStrayFold,
  dropWarnArgument,
  noteRemovedModule,
  rewriteBareVariable,
  rewriteHeaders,
} from './old-forms.ts'

const DIRECTIVES = new Set(['include', 'include_tasks', 'include_role', 'import_tasks', 'import_role', 'meta'])
const COMMAND_LINE = /(?:^|\.)(?:(?:win_)?(?:command|shell)|script|raw)$/
const COMMON_LOOPS = ['with_items', 'with_dict']

/** The name of an action that is part of the language, not a module. */
export function directiveOf(module: Raw): string | undefined {
  return typeof module === 'string' && DIRECTIVES.has(withoutBuiltin(module)) ? withoutBuiltin(module) : undefined
}

/** Takes the key that says what a task does. Call it once the keywords are taken: it reports all other keys. */
export function takeAction(entry: Entry, context: Context): Action {
  const shared = entry.take('args')
  const isModule = ({ name }: Field) =>
    name === 'action' ||
    name === 'local_action' ||
    !!(directiveOf(name) ?? context.modules(name) ?? ansibleModuleName(name))
  const keywords = [...entry.keywords, 'action', 'local_action', 'block', ...COMMON_LOOPS]
  const candidates = entry.left()
  const chosen =
    candidates.length === 1
      ? candidates[0]
      : (candidates.find(isModule) ?? candidates.find(({ name }) => !nearest(name, keywords)) ?? candidates[0])
  if (!chosen) {
    const hint = 'Add a module, such as "command: uptime". If the next line is meant to be one, remove its dash.'
    throw new MusterError('this task has no action', { at: entry.at, hint })
  }
  entry.remove(chosen.name)
  const action = readAction(chosen, shared, context)
  // The old include took its variables as keys beside it.
  if (directiveOf(action.module) === 'include') return action
  for (const stray of entry.left()) {
    context.report(isModule(stray) ? secondAction(stray, action) : unknownKeyword(stray, action, keywords))
  }
  return action
}

function secondAction({ name, keyAt }: Field, { module }: Action): Problem {
  return {
    severity: 'error',
    message: `two actions in one task: ${writtenText(module)} and ${name}`,
    at: keyAt,
    hint: `Start a new task with "- " here. If ${name} is a parameter of ${writtenText(module)}, indent it further.`,
  }
}

function unknownKeyword({ name, keyAt }: Field, { module }: Action, keywords: string[]): Problem {
  const hint = didYouMean(name, keywords) ?? `If it is a parameter of ${writtenText(module)}, indent it further.`
  return { severity: 'error', message: `unknown task keyword "${name}"`, at: keyAt, hint }
}

function readAction(field: Field, shared: Field | undefined, context: Context): Action {
  const { module, at, sources } = /^(?:local_)?action$/.test(field.name)
    ? splitAction(field)
    : { module: field.name, at: field.keyAt, sources: [field] }
  const args: RawDict = new Map()
  const layout: Layout = { at, keys: new Map(), values: new Map() }
  layouts.set(args, layout)
  const argumentTemplates: Raw[] = []
  const known = typeof module === 'string' ? context.modules(module) : undefined
  const commandLine = COMMAND_LINE.test(known?.name ?? writtenText(module))
  const takesText = commandLine || known?.freeForm || directiveOf(module) !== undefined

  function add(key: Raw, value: Raw, keyAt: Position, valueAt = keyAt): void {
    args.set(key, value)
    layout.keys.set(key, keyAt)
    layout.values.set(key, valueAt)
  }

  function addDictionary(dict: RawDict, fallback: Position): void {
    for (const [key, value] of dict) add(key, value, keyPosition(dict, key) ?? fallback, valuePosition(dict, key))
  }

  function addText(text: string | Template, textAt: Position): void {
    const literal = typeof text === 'string'
    const { pairs, rest, positions } = parseKeyValues(writtenText(text), { at: textAt, freeForm: commandLine, literal })
    for (const [key, value] of pairs) add(literal ? key : authored(key, textAt), value, positions.get(key) ?? textAt)
    if (rest instanceof Template && !takesText && /^\{\{.*\}\}\s*$/s.test(rest.text)) argumentTemplates.push(rest)
    else if (rest !== undefined) add(FREE_FORM, rest, textAt)
  }

  if (shared) {
    const value = rewriteBareVariable(shared, context)
    if (value instanceof Template) argumentTemplates.push(value)
    else if (value instanceof Map) addDictionary(value, shared.at)
    else throw wrongKind(shared, 'a dictionary')
  }
  for (const source of sources) {
    const { value } = source
    if (value instanceof Map) {
      addDictionary(value, source.at)
    } else if (isText(value)) {
      addText(value, source.at)
    } else if (value !== null) {
      throw wrongKind({ ...source, name: `the arguments of ${writtenText(module)}` }, ...wanted(value))
    }
  }
  if (commandLine) dropWarnArgument(args, layout.keys.get('warn') ?? at, context)
  else dropStrayFold(args, at, context)
  if (known) dropIdleArguments(known.name, args, at, context)
  if (known?.name === 'uri') rewriteHeaders(args, at, context)
  noteRemovedModule(writtenText(module), context)
  const argumentPositions = new Map([...layout.keys].map(([key, position]) => [writtenText(key), position]))
  return { module, at, args, argumentTemplates, argumentPositions }
}

const wanted = (value: Raw): [string, string] => [
  'a dictionary or text',
  Array.isArray(value) ? 'Remove the dashes before the parameters.' : 'Put the value in quotes.',
]

/** `action: copy src=a`, or `action: {module: copy, src: a}`. */
function splitAction(field: Field): { module: Raw; at: Position; sources: Field[] } {
  if (field.value instanceof Map) {
    const entry = new Entry(field, field.name)
    const line = entry.take('module')
    if (!line) throw new MusterError(`${field.name} names no module`, { at: field.keyAt, hint: 'Add "module: NAME".' })
    const nested = entry.take('args')
    const others = new Map([...field.value].filter(([key]) => key !== 'module' && key !== 'args'))
    const layout = layouts.get(field.value)
    if (layout) layouts.set(others, layout)
    const { module, at, sources } = splitAction(line)
    return { module, at, sources: [{ ...field, value: others }, ...sources, ...(nested ? [nested] : [])] }
  }
  const text = isText(field.value) ? writtenText(field.value) : ''
  const literal = typeof field.value === 'string'
  const [first] = wordsOfLine(text, { at: field.at, literal })
  if (!first) throw wrongKind(field, 'a module and its arguments')
  const part = (start: number, end: number) => {
    const at = positionWithin(field.at, text, start, end) ?? field.at
    return { ...field, at, value: literal ? text.slice(start, end) : authored(text.slice(start, end), at) }
  }
  const { value: module, at } = part(first.start, first.end)
  return { module, at, sources: [part(first.end, text.length)] }
}
