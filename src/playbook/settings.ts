import { splitAtCommas } from '../core/lists.ts'
import { type Condition, type Raw, Template, type Variables } from '../core/value.ts'
import { variablesFrom } from '../yaml/variables.ts'
import { attempt, type Context, readEach } from './context.ts'
import { Entry, type Field, itemsOf, leavesOf, textOf, wrongKind } from './entry.ts'
import type { Keywords, Settings, Task } from './model.ts'
import { oldForm, rewriteBareVariable, rewriteEscalation, rewriteVars } from './old-forms.ts'

const ON_A_PLAY = [
  'any_errors_fatal',
  'become',
  'become_exe',
  'become_flags',
  'become_method',
  'become_user',
  'check_mode',
  'connection',
  'diff',
  'ignore_errors',
  'ignore_unreachable',
  'no_log',
  'port',
  'remote_user',
  'run_once',
  'throttle',
  'timeout',
] as const
const ON_A_ROLE = [...ON_A_PLAY, 'delegate_facts', 'delegate_to'] as const

const KEYWORDS: Record<'play' | 'role' | 'step', readonly (keyof Keywords)[]> = {
  play: ON_A_PLAY,
  role: ON_A_ROLE,
  step: [...ON_A_ROLE, 'notify'],
}

/** Takes the keywords that plays, roles, blocks and tasks share. */
export function readSettings(entry: Entry, level: keyof typeof KEYWORDS, context: Context): Settings {
  rewriteEscalation(entry, context)
  // Modules are found by any of their names, and there is no debugger.
  entry.take('collections')
  entry.take('debugger')
  const name = entry.take('name')
  const given = KEYWORDS[level].flatMap((keyword) => entry.take(keyword) ?? [])
  return {
    at: entry.at,
    name: name && (name.value instanceof Template ? name.value : attempt(context, () => textOf(name))),
    keywords: Object.fromEntries(given.map(({ name, value }) => [name, value])),
    keywordPositions: entry.positions,
    vars: readVars(entry.take('vars'), context),
    when: level === 'play' ? [] : readConditions(entry.take('when'), context),
    tags: readTags(entry.take('tags'), context),
    environment: readEach(context, itemsOf(entry.take('environment')), (item) => [readEnvironment(item, context)]),
    moduleDefaults: readModuleDefaults(entry.take('module_defaults'), context),
  }
}

function readVars(field: Field | undefined, context: Context): Variables {
  const read = (vars: Field) => {
    const variables = variablesFrom(rewriteVars(vars, context))
    if (!variables) throw wrongKind(vars, 'a dictionary', 'Write each variable as "name: value".')
    return variables
  }
  return (field && attempt(context, () => read(field))) ?? new Map()
}

export function readConditions(field: Field | undefined, context: Context): Condition[] {
  return readEach<Condition>(context, leavesOf(field), (item) => {
    if (typeof item.value === 'boolean') return item.value
    if (!(item.value instanceof Map)) return { text: textOf(item), at: item.at }
    oldForm('a condition that YAML reads as a dictionary', item.at, context)
    return item.value.size > 0
  })
}

export function readTags(field: Field | undefined, context: Context): Raw[] {
  if (typeof field?.value === 'string') return splitAtCommas(field.value)
  return readEach<Raw>(context, leavesOf(field), (tag) => (tag.value instanceof Template ? tag.value : textOf(tag)))
}

function readEnvironment(item: Field, context: Context): Raw {
  const value = rewriteBareVariable(item, context)
  if (value instanceof Map || value instanceof Template) return value
  throw wrongKind(item, 'a dictionary', 'Write each variable as "NAME: value".')
}

function readModuleDefaults(field: Field | undefined, context: Context): Map<string, Raw> {
  const defaults = readEach(context, itemsOf(field), (item) => new Entry(item, 'module_defaults').left())
  // group/amazon.aws.aws is group/aws, and group/community.mysql.all is group/mysql.
  const ownName = (name: string) =>
    name.startsWith('group/')
      ? name.replace(/\.all$/, '').replace(/\/.*\./, '/')
      : (context.modules(name)?.name ?? name)
  return new Map(defaults.map(({ name, value }) => [ownName(name), value ?? new Map()]))
}

/** What a task has in common with every other kind of step. */
export function settingsOf(task: Task): Settings {
  const { at, name, keywords, keywordPositions, vars, when, tags, environment, moduleDefaults } = task
  return { at, name, keywords, keywordPositions, vars, when, tags, environment, moduleDefaults }
}
