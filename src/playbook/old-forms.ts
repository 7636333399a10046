// Every form that Ansible once took and now refuses. Each is rewritten to today's, with one warning for each form.
import type { Position } from '../core/errors.ts'
import { asBoolean, type Raw, type RawDict, Template } from '../core/value.ts'
import { keyPosition, valuePosition } from '../yaml/positions.ts'
import type { Context } from './context.ts'
import { booleanOf, type Entry, type Field, itemsOf } from './entry.ts'
import { IDLE_ARGUMENTS, PASSED_OVER } from './idle-arguments.ts'
import { FREE_FORM, type Loop } from './model.ts'

const ADVICE = {
  'include: in a list of tasks': 'Use import_tasks, or include_tasks for a loop or a name that varies.',
  'include: in a list of plays': 'Use import_playbook.',
  'key=value after a file name': 'Put the variables under vars.',
  'sudo:': 'Use become and become_user.',
  'su:': 'Use become and become_user, with become_method: su.',
  'user: on a play': 'Use remote_user.',
  'always_run:': 'Use check_mode: false.',
  'first_available_file:': 'Use with_first_found.',
  'vars: as a list': 'Remove the dashes, so that it is one dictionary.',
  'vars_prompt: as a dictionary': 'Write a list whose items have a name and a prompt.',
  'warn: on a command': 'Remove it.',
  'accelerate:': 'Remove it. It chose a faster transport, which muster does not need.',
  'HEADER_name:': 'Put the headers in a dictionary under headers.',
  'an argument that its module never used': 'Remove it.',
  'a stray > among key=value arguments': 'Remove it.',
  'a variable without {{ }}': 'Write "{{ name }}".',
  'a keyword for the included tasks outside apply:': 'Move it under the apply option of the include.',
  'a condition that YAML reads as a dictionary': 'It is always true. Put the whole condition in quotes.',
}

const REMOVED_MODULE = 'a removed module'

/** Forms that were gone before 2.19, the release that changed what templates give. */
export const PROOFS_OF_AGE: readonly (keyof typeof ADVICE | typeof REMOVED_MODULE)[] = [
  'include: in a list of tasks',
  'include: in a list of plays',
  'sudo:',
  'su:',
  'always_run:',
  'first_available_file:',
  'accelerate:',
  'vars: as a list',
  'warn: on a command',
  REMOVED_MODULE,
]

export function noteRemovedModule(written: string, context: Context): void {
  if (/(?:^|\.)(?:ec2|ec2_ami_(?:find|search)|ec2_vpc|(?:ec2|aws)_(?!metadata_)\w*facts)$/.test(written)) {
    context.oldForms.add(REMOVED_MODULE)
  }
}

export function oldForm(form: keyof typeof ADVICE, at: Position, context: Context): void {
  if (context.oldForms.has(form)) return
  context.oldForms.add(form)
  if (context.warnOfOldForms === false) return
  const message = `${form} is an old form, which muster runs but Ansible no longer does`
  context.report({ severity: 'warning', message, at, hint: ADVICE[form] })
}

/** Today's keyword wins if both are there. */
function rename(entry: Entry, field: Field, name: string, value: Raw = field.value): void {
  if (!entry.peek(name)) entry.put({ ...field, name, value })
}

export function rewriteEscalation(entry: Entry, context: Context): void {
  for (const method of ['sudo', 'su'] as const) {
    for (const suffix of ['', '_user', '_exe', '_flags']) {
      const field = entry.remove(method + suffix)
      if (!field) continue
      oldForm(`${method}:`, field.keyAt, context)
      rename(entry, field, `become${suffix}`)
      if (suffix === '' && asBoolean(field.value) !== false) rename(entry, field, 'become_method', method)
    }
  }
}

export function rewritePlay(entry: Entry, context: Context): void {
  const user = entry.remove('user')
  if (user) {
    oldForm('user: on a play', user.keyAt, context)
    rename(entry, user, 'remote_user')
  }
  for (const name of ['accelerate', 'accelerate_port', 'accelerate_ipv6']) {
    const field = entry.remove(name)
    if (field) oldForm('accelerate:', field.keyAt, context)
  }
  const prompts = entry.peek('vars_prompt')
  if (prompts?.value instanceof Map && !prompts.value.has('name')) {
    oldForm('vars_prompt: as a dictionary', prompts.keyAt, context)
    const value = [...prompts.value].map(([name, prompt]) => new Map(Object.entries({ name, prompt })))
    entry.put({ ...prompts, value })
  }
}

export function rewriteTask(entry: Entry, context: Context): void {
  const alwaysRun = entry.remove('always_run')
  if (alwaysRun) {
    oldForm('always_run:', alwaysRun.keyAt, context)
    if (booleanOf(alwaysRun)) rename(entry, alwaysRun, 'check_mode', false)
  }
  const candidates = entry.remove('first_available_file')
  if (candidates) {
    oldForm('first_available_file:', candidates.keyAt, context)
    rename(entry, candidates, 'with_first_found')
  }
}

export function rewriteVars(field: Field, context: Context): Raw {
  const parts = itemsOf(field).map(({ value }) => value)
  if (!Array.isArray(field.value) || !parts.every((part) => part instanceof Map)) return field.value
  if (parts.length > 0) oldForm('vars: as a list', field.keyAt, context)
  return new Map(parts.flatMap((part) => [...part]))
}

export function dropWarnArgument(args: RawDict, at: Position, context: Context): void {
  if (args.delete('warn')) oldForm('warn: on a command', at, context)
}

export function dropIdleArguments(module: string, args: RawDict, at: Position, context: Context): void {
  for (const name of IDLE_ARGUMENTS.get(module) ?? []) {
    const keyAt = keyPosition(args, name) ?? at
    if (args.delete(name)) oldForm(`an argument that its module never used`, keyAt, context)
  }
  for (const name of PASSED_OVER.get(module) ?? []) {
    const message = `${name} has no effect on ${module}, as in Ansible`
    const keyAt = keyPosition(args, name) ?? at
    if (args.delete(name)) context.report({ severity: 'warning', message, at: keyAt, hint: 'Remove it.' })
  }
}

/** `uri` took each header as an argument of its own. */
export function rewriteHeaders(args: RawDict, at: Position, context: Context): void {
  const given = args.get('headers') ?? new Map()
  if (!(given instanceof Map)) return
  const headers = new Map(given)
  for (const [key, value] of args) {
    if (typeof key !== 'string' || !key.startsWith('HEADER_')) continue
    oldForm('HEADER_name:', keyPosition(args, key) ?? at, context)
    args.delete(key)
    args.set('headers', headers.set(key.slice('HEADER_'.length), value))
  }
}

/** `add_host: name=web >` with more arguments on the next line, as in many old guides. */
export function dropStrayFold(args: RawDict, at: Position, context: Context): void {
  if (args.get(FREE_FORM) !== '>') return
  args.delete(FREE_FORM)
  oldForm('a stray > among key=value arguments', at, context)
}

const WORD = /^[A-Za-z_]\w*$/
const VARIABLE = /^([A-Za-z_]\w*)(?:\.\w+(?:\(\))?|\[[^\]]+\])*(?:\s*\|.*| [+] .*)?$/

/** Where text makes no sense, as in `environment: proxy_settings`, it names a variable. */
export function rewriteBareVariable({ value, at }: Pick<Field, 'value' | 'at'>, context: Context): Raw {
  if (typeof value !== 'string' || !VARIABLE.test(value)) return value
  oldForm('a variable without {{ }}', at, context)
  return new Template(`{{ ${value} }}`, { ...at, length: value.length })
}

const LISTS_OF_LISTS = new Set(['nested', 'together', 'cartesian', 'flattened'])
const TAKES_NO_TEXT = new Set(['dict', 'subelements', ...LISTS_OF_LISTS])
/** For these, a bare word may as well be a file's name or a command. */
export const LOOKUPS_OF_TEXT: ReadonlySet<string> = new Set([
  'file',
  'fileglob',
  'first_found',
  'template',
  'lines',
  'pipe',
  'url',
  'env',
  'password',
])
const TAKES_ITEMS = new Set(['items', 'list', 'indexed_items', 'random_choice', ...LOOKUPS_OF_TEXT])

/**
 * `with_items: packages` meant the variable until Ansible 2.2, and has meant the word since. It is tried as a variable
 * unless the file is plainly newer than that. A path such as `ec2.instances` is always tried.
 */
export function rewriteLoopSource(
  lookup: string,
  field: Field,
  context: Context,
): Pick<Loop, 'source' | 'bareVariable'> {
  const { value } = field
  if (Array.isArray(value)) return { source: rewriteLoopTerms(lookup, value, field.at, context) }
  const name = typeof value === 'string' ? VARIABLE.exec(value)?.[1] : undefined
  if (typeof value !== 'string' || name === undefined) return { source: value }
  const meant = TAKES_NO_TEXT.has(lookup) || (TAKES_ITEMS.has(lookup) && !(WORD.test(value) && isNew(context.document)))
  return meant ? { source: value, bareVariable: { name, expression: value } } : { source: value }
}

function rewriteLoopTerms(lookup: string, terms: Raw[], at: Position, context: Context): Raw[] {
  const placed = (index: number) => valuePosition(terms, index) ?? at
  const [first = null, ...others] = terms
  if (lookup === 'subelements' && typeof first === 'string') {
    return [rewriteBareVariable({ value: first, at: placed(0) }, context), ...others]
  }
  const isBare = (term: Raw): term is string => typeof term === 'string' && VARIABLE.test(term)
  if (!LISTS_OF_LISTS.has(lookup) || !terms.some(isBare) || isNew(context.document)) return terms
  return terms.map((term, index) => {
    if (!isBare(term)) return term
    // with_flattened takes plain words too, so only the others are sure to be old.
    if (lookup !== 'flattened') oldForm('a variable without {{ }}', placed(index), context)
    return new Template(`{{ (${term}) | default(${JSON.stringify(term)}) }}`, placed(index))
  })
}

const OLD_KEY = /^(?:sudo|sudo_user|include|always_run|ec2)$/
const NEW_KEY = /^(?:loop|include_tasks|import_(?:tasks|role|playbook)|(?:ansible|amazon|community)\.\w+\.\w+)$/
const NESTING_KEY = /^(?:(?:pre_|post_)?tasks|handlers|block|rescue|always)$/

function isNew(document: Raw): boolean {
  const keys = keywordsIn(document)
  return keys.some((key) => NEW_KEY.test(key)) && !keys.some((key) => OLD_KEY.test(key))
}

function keywordsIn(raw: Raw): string[] {
  if (Array.isArray(raw)) return raw.flatMap(keywordsIn)
  if (!(raw instanceof Map)) return []
  return [...raw].flatMap(([key, value]) => (NESTING_KEY.test(String(key)) ? keywordsIn(value) : String(key)))
}
