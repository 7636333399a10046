import { splitAtCommas } from '../../core/lists.ts'
import { asNumber, type Raw, Template } from '../../core/value.ts'
import { type Library, OMIT } from '../../jinja/index.ts'
import type { Module } from '../../modules/sdk/module.ts'
import type { Task } from '../../playbook/model.ts'
import { copyKeyPositions } from '../../yaml/positions.ts'
import { templatesIn } from '../templates.ts'
import type { StepContext } from '../walk.ts'
import { type Addition, textsOf } from './hosts.ts'
import { constantOf, type Source, UNKNOWN } from './sources.ts'

const NAME_KEYS = ['name', 'host', 'hostname']
const GROUP_KEYS = ['groups', 'group', 'groupname']
/** Hosts of one group differ only by their `host_vars`, and a check must not grow with a mistyped count. */
const MOST_HOSTS = 100

/** The variables that `set_fact` or `add_host` stores, or none if even their names are unknown. */
export function storedVariables(
  { action }: Task,
  module: Module,
  { moduleDefaults, library }: StepContext,
  sources: () => readonly Source[],
): Map<string, Raw> | undefined {
  const more = action.argumentTemplates.length > 0 || moduleDefaults.has(module.name)
  if (more || [...action.args.keys()].some((key) => key instanceof Template)) return undefined
  const variables = new Map<string, Raw>()
  for (const [key, raw] of action.args) {
    const name = String(key)
    // Only the way to a host is worth working out. Whatever else is stored is finished, and can hold no mistake.
    const worked = name.startsWith('ansible_') ? constantOf(raw, sources(), library) : undefined
    const value = templatesIn(raw).length === 0 ? raw : worked === undefined ? UNKNOWN : worked
    if (value !== OMIT) variables.set(name, value)
  }
  copyKeyPositions(action.args, variables)
  return variables
}

export function additionOf(
  task: Task,
  module: Module,
  around: StepContext,
  sources: readonly Source[],
): Omit<Addition, 'sure'> {
  const argument = (keys: string[]) => keys.map((key) => task.action.args.get(key)).find((raw) => raw !== undefined)
  const worked = (raw: Raw | undefined) => textsOf(raw === undefined ? [] : constantOf(raw, sources, around.library))
  const variables = storedVariables(task, module, around, () => sources)
  for (const key of [...NAME_KEYS, ...GROUP_KEYS]) variables?.delete(key)
  const groups = worked(argument(GROUP_KEYS))?.flatMap(splitAtCommas)
  const count = stackCount(task, around, sources)
  if (count === undefined) return { names: worked(argument(NAME_KEYS) ?? UNKNOWN), groups, variables }
  const names = Array.from({ length: Math.min(count, MOST_HOSTS) }, (_, index) => `${groups?.[0]}-${index + 1}`)
  return { names, groups, variables }
}

/** A stack file's expansion adds each group's hosts with one task, and keeps their number in `stack_groups`. */
export function stackCount(
  { action }: Task,
  { play, library }: StepContext,
  sources: readonly Source[],
): number | undefined {
  const [group = ''] = textsOf(action.args.get('groups')) ?? []
  const groups = play.vars.get('stack_groups')
  const settings = groups instanceof Map ? groups.get(group) : undefined
  const count = settings instanceof Map ? settings.get('count') : undefined
  return count === undefined ? undefined : asNumber(constantOf(count, sources, library))
}

/** Whether a task that launches instances ends with at least one instance in its result. */
export function launchesSome({ action }: Task, sources: readonly Source[], library: Library): boolean {
  const worked = (key: string, otherwise: Raw) => constantOf(action.args.get(key) ?? otherwise, sources, library)
  const counts = ['count', 'exact_count'].map((key) => asNumber(worked(key, 1)) ?? 0)
  const creates = ['image', 'image_id', 'launch_template'].some((key) => action.args.has(key))
  const stays = ['present', 'running', 'started'].includes(String(worked('state', 'present')))
  return creates && stays && counts.every((count) => count > 0) && action.argumentTemplates.length === 0
}

/** The registered result whose every instance a loop goes through. */
export function launchLoopedOver({ loop }: Task): string | undefined {
  const source = loop?.bareVariable?.expression ?? (loop?.source instanceof Template ? loop.source.text : '')
  const expression = source.replace(/^\s*\{\{(.*)\}\}\s*$/s, '$1').trim()
  return /^(\w+)(?:\.(?:instances|tagged_instances|instance_ids|results)|\s*\|\s*instances)$/.exec(expression)?.[1]
}

/** The names that a loop gives its items. */
export function loopVariables({ loop }: Pick<Task, 'loop'>): Source[] {
  if (!loop) return []
  const names = [loop.variable ?? 'item', loop.indexVariable]
  return [{ maySet: (name) => names.some((given) => given === name || given instanceof Template) }]
}
