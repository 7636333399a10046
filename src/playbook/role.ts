import { join } from 'node:path'
import { isFile } from '../core/disk.ts'
import { MusterError, type Position } from '../core/errors.ts'
import { didYouMean } from '../core/nearest.ts'
import { asBoolean, type Raw, type Variables } from '../core/value.ts'
import { copyKeyPositions } from '../yaml/positions.ts'
import { DATA_EXTENSIONS, variableFiles } from '../yaml/variable-files.ts'
import { writtenText } from '../yaml/variables.ts'
import { validationTask } from './argument-specs.ts'
import { attempt, type Context, knowing, readEach } from './context.ts'
import { booleanOf, Entry, type Field, listOf } from './entry.ts'
import { descend, openFile, staticName } from './imports.ts'
import type { Role, RoleUse } from './model.ts'
import { findRole } from './role-folder.ts'
import { readSettings } from './settings.ts'
import { readSteps } from './steps.ts'

export const ROLE_PARTS = ['tasks_from', 'vars_from', 'defaults_from', 'handlers_from']

/** An item of `roles:` or of `dependencies:`. */
export function readRoleUse(item: Field, context: Context): RoleUse {
  const entry = new Entry(
    item.value instanceof Map ? item : { ...item, value: new Map([['role', item.value]]) },
    'a role',
  )
  const named = entry.take('role') ?? entry.take('name') ?? fromGalaxySource(entry.take('src'))
  if (!named) throw new MusterError('this names no role', { at: item.at, hint: 'Add "role: NAME".' })
  const settings = readSettings(entry, 'role', context)
  const parameters = new Map(entry.left().map(({ name, value }) => [name, value]))
  const inside = knowing(context, () => new Map([...settings.vars, ...parameters]))
  const role = loadRole(staticName(named.value, inside), new Map([['parameters', parameters]]), inside, named.at)
  return { kind: 'role', ...settings, role, parameters, allowDuplicates: role.allowDuplicates, public: true }
}

/** A dependency may be given as in requirements.yml. It is then installed under the last part of its address. */
function fromGalaxySource(source: Field | undefined): Field | undefined {
  return source && { ...source, value: writtenText(source.value).replace(/^.*\/|(?:\.git|\.tar\.gz)?(?:,.*)?$/g, '') }
}

/** `options` may hold `tasks_from` and the like, `rolespec_validate`, and the `parameters` of a role entry. */
export function loadRole(written: string, options: ReadonlyMap<Raw, Raw>, outer: Context, at?: Position): Role {
  const { name, folder } = findRole(written, outer, at)
  const chosen = (part: string) => writtenText(options.get(`${part}_from`) ?? 'main')
  const variants = ROLE_PARTS.flatMap((key) =>
    options.has(key) ? `${key}=${writtenText(options.get(key) ?? '')}` : [],
  )
  const identity = [folder, ...variants].join(' ')
  const entered = descend(outer, identity, at)
  for (const problem of outer.addPlugins?.(folder) ?? []) outer.report(problem)

  function filesOf(part: string, find: (stem: string, endings: string[]) => string[]): string[] {
    const stem = chosen(part)
    const found = find(join(folder, part, stem), stem === 'main' ? [...DATA_EXTENSIONS, ''] : ['', ...DATA_EXTENSIONS])
    if (found.length > 0 || stem === 'main') return found
    throw new MusterError(`the role ${name} has no ${part}/${stem}`, { at, hint: `Looked in ${join(folder, part)}.` })
  }

  function variablesOf(part: string): Variables {
    const layers = filesOf(part, variableFiles).map((file) => attempt(outer, () => outer.files.variables(file)))
    const variables = new Map(layers.flatMap((layer) => [...(layer ?? [])]))
    for (const layer of layers) if (layer) copyKeyPositions(layer, variables)
    return variables
  }

  const defaults = variablesOf('defaults')
  const vars = variablesOf('vars')
  const known = [() => defaults, ...outer.origin.known, () => vars]
  const context: Context = { ...entered, origin: { ...outer.origin, roleFolder: folder, inHandlers: false, known } }

  function stepsOf(part: 'tasks' | 'handlers') {
    const place = { ...context, origin: { ...context.origin, inHandlers: part === 'handlers' } }
    return filesOf(part, oneFile).flatMap((file) => {
      const opened = attempt(context, () => openFile(file, `a file of ${part}`, place))
      return opened ? readSteps(opened.field, opened.inside) : []
    })
  }

  const [metaFile] = filesOf('meta', oneFile)
  const meta = metaFile === undefined ? undefined : attempt(context, () => readMeta(metaFile, context))
  const { dependencies = [], allowDuplicates = false } = meta ?? {}
  const [specsFile] = oneFile(join(folder, 'meta', 'argument_specs'), DATA_EXTENSIONS)
  const validation = attempt(context, () => {
    const file = asBoolean(options.get('rolespec_validate')) === false ? undefined : (specsFile ?? (meta && metaFile))
    return file && validationTask(file, chosen('tasks'), options.get('parameters'), context)
  })
  const tasks = [...(validation ? [validation] : []), ...stepsOf('tasks')]
  const handlers = stepsOf('handlers')
  return { name, folder, identity, defaults, vars, dependencies, allowDuplicates, tasks, handlers }
}

const oneFile = (stem: string, endings: string[]) =>
  endings
    .map((ending) => stem + ending)
    .filter(isFile)
    .slice(0, 1)

function readMeta(file: string, context: Context) {
  const { field, inside } = openFile(file, 'meta', context)
  if (field.value === null) return undefined
  const entry = new Entry(field, "a role's meta file")
  const dependencies = readEach(context, listOf(entry.take('dependencies')), (item) => readRoleUse(item, inside))
  const allowDuplicates = booleanOf(entry.take('allow_duplicates'))
  for (const descriptive of ['galaxy_info', 'collections', 'argument_specs']) entry.take(descriptive)
  for (const { name, keyAt } of entry.left()) {
    const hint = didYouMean(name, entry.keywords)
    context.report({
      severity: hint ? 'error' : 'warning',
      message: `unknown role meta keyword "${name}"`,
      at: keyAt,
      hint,
    })
  }
  return { dependencies, allowDuplicates }
}
