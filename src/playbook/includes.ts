import { isFile } from '../core/disk.ts'
import { MusterError, type Position } from '../core/errors.ts'
import { didYouMean } from '../core/nearest.ts'
import { type Raw, type RawDict, Template } from '../core/value.ts'
import { writtenText } from '../yaml/variables.ts'
import { type Context, knowing, refuseLeftovers } from './context.ts'
import { booleanOf, Entry } from './entry.ts'
import { descend, firstFile, openFile, staticName, taskFileCandidates } from './imports.ts'
import { type Block, FREE_FORM, type Include, type RoleUse, type Step, type Task } from './model.ts'
import { oldForm } from './old-forms.ts'
import { loadRole, ROLE_PARTS } from './role.ts'
import { readSettings, readTags, settingsOf } from './settings.ts'
import { readSteps } from './steps.ts'

// A function, since role.ts and this file import each other.
const roleOptions = () => [...ROLE_PARTS, 'allow_duplicates', 'public', 'rolespec_validate']
/** These govern a dynamic include itself. */
const INCLUDE_KEYWORDS = new Set(['ignore_errors', 'no_log', 'run_once', 'timeout'])

export function readTaskFile(file: string, context: Context, at?: Position): Step[] {
  const { field, inside } = openFile(file, 'a file of tasks', descend(context, file, at))
  return readSteps(field, inside)
}

export function importTasks(task: Task, context: Context): Block {
  refuseLoop(task, 'include_tasks')
  const inside = knowing(context, () => task.vars)
  const name = staticName(readOptions(task, 'file', []).get('file') ?? '', inside)
  const at = targetPosition(task)
  const body = readTaskFile(firstFile(name, taskFileCandidates(name, context), at), inside, at)
  return { kind: 'block', ...settingsOf(task), body, rescue: [], always: [] }
}

export function importRole(task: Task, context: Context): RoleUse {
  refuseLoop(task, 'include_role')
  refuseAsHandler(task, context)
  const inside = knowing(context, () => task.vars)
  const options = new Map(
    [...readOptions(task, 'name', roleOptions())].map(([key, raw]) => [key, staticName(raw, inside)]),
  )
  const flags = new Entry({ value: options, at: task.action.at }, 'import_role')
  const role = loadRole(options.get('name') ?? '', options, inside, targetPosition(task))
  return {
    kind: 'role',
    ...settingsOf(task),
    role,
    parameters: new Map(),
    allowDuplicates: booleanOf(flags.take('allow_duplicates')) ?? true,
    public: booleanOf(flags.take('public')) ?? true,
  }
}

export function includeLater(what: Include['what'], task: Task, context: Context): Include {
  if (what === 'role') refuseAsHandler(task, context)
  const args =
    what === 'role' ? readOptions(task, 'name', [...roleOptions(), 'apply']) : readOptions(task, 'file', ['apply'])
  const applied = new Entry({ value: args.get('apply') ?? new Map(), at: task.action.at }, 'apply')
  args.delete('apply')
  const apply = readSettings(applied, 'step', context)
  refuseLeftovers(applied, 'apply', context)

  const keywords = Object.entries(task.keywords)
  const misplaced = keywords.filter(([name]) => !INCLUDE_KEYWORDS.has(name))
  if (misplaced.length + task.environment.length + task.moduleDefaults.size > 0) {
    const at = task.keywordPositions?.get(misplaced[0]?.[0] ?? '') ?? task.at
    oldForm('a keyword for the included tasks outside apply:', at, context)
  }
  return {
    ...dynamic(what, args, task, context),
    keywords: Object.fromEntries(keywords.filter(([name]) => INCLUDE_KEYWORDS.has(name))),
    apply: {
      ...apply,
      keywords: { ...Object.fromEntries(misplaced), ...apply.keywords },
      environment: [...task.environment, ...apply.environment],
      moduleDefaults: new Map([...task.moduleDefaults, ...apply.moduleDefaults]),
    },
  }
}

/** `include: file.yml name=value`. It is imported now if it can be, as Ansible 2 did. */
export function oldInclude(written: Task, entry: Entry, context: Context): Block | Include {
  const { action } = written
  oldForm('include: in a list of tasks', action.at, context)
  const wantsStatic = booleanOf(entry.take('static'))
  const inline = new Entry({ value: action.args, at: action.at }, 'include')
  const file = inline.value(FREE_FORM) ?? inline.value('file')
  if (file === undefined) throw new MusterError('include names no file', { at: action.at })
  const tags = [...written.tags, ...readTags(inline.take('tags'), context)]
  const given = [...entry.left(), ...inline.left()].map(({ name, value }) => [name, value] as const)
  const vars = new Map([...given, ...written.vars])
  const args: RawDict = new Map([['file', trimmed(file)]])
  const task = { ...written, tags, vars, action: { ...action, args } }

  const found = typeof file === 'string' && taskFileCandidates(file.trim(), context).find(isFile)
  if (found && !task.loop && wantsStatic !== false && !context.chain.includes(found)) {
    return { ...importTasks(task, context), parameters: vars }
  }
  const apply = { ...settingsOf(task), name: undefined, when: [], vars: new Map() }
  return { ...dynamic('tasks', args, task, context), keywords: {}, apply }
}

function dynamic(what: Include['what'], args: RawDict, task: Task, context: Context): Include {
  return {
    kind: 'include',
    ...settingsOf(task),
    environment: [],
    moduleDefaults: new Map(),
    what,
    args,
    targetAt: targetPosition(task),
    loop: task.loop,
    register: task.register,
    listen: task.listen,
    origin: knowing(context, () => task.vars).origin,
  }
}

/** The arguments, with what is to be brought in under the key `target`. */
function readOptions({ action }: Task, target: 'file' | 'name', others: readonly string[]): RawDict {
  const directive = writtenText(action.module)
  const options: RawDict = new Map()
  for (const [key, value] of action.args) {
    const written = writtenText(key)
    const name = written === (target === 'file' ? FREE_FORM : 'role') ? target : written
    if (name === target || others.includes(name)) {
      if (value !== null) options.set(name, name === target ? trimmed(value) : value)
    } else if (name !== FREE_FORM) {
      const hint = didYouMean(name, [target, ...others]) ?? 'Variables go under vars, beside the action.'
      throw new MusterError(`${directive} has no option "${name}"`, { at: action.argumentPositions.get(name), hint })
    }
  }
  if (options.has(target)) return options
  throw new MusterError(`${directive} needs a ${target}`, { at: action.at, hint: `Add "${target}: ..." under it.` })
}

function trimmed(raw: Raw): Raw {
  if (raw instanceof Template) return new Template(raw.text.trim(), raw.at)
  return typeof raw === 'string' ? raw.trim() : raw
}

function targetPosition({ action: { argumentPositions, at } }: Task): Position {
  return [FREE_FORM, 'file', 'name', 'role'].map((key) => argumentPositions.get(key)).find(Boolean) ?? at
}

function refuseLoop({ loop, action }: Task, instead: string): void {
  if (loop) throw new MusterError(`${writtenText(action.module)} cannot loop`, { at: loop.at, hint: `Use ${instead}.` })
}

function refuseAsHandler({ action }: Task, { origin }: Context): void {
  if (!origin.inHandlers) return
  throw new MusterError('a role cannot be a handler', {
    at: action.at,
    hint: 'Use include_tasks with a file of the role.',
  })
}
