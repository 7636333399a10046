// Everything that a play may come to, through includes whose names are known only at run time too.
import type { Expression, Raw, Template, Variables } from '../../core/value.ts'
import type { Registry } from '../../modules/registry.ts'
import type { Loader } from '../../playbook/loader.ts'
import {
  FREE_FORM,
  type Include,
  type Play,
  type Role,
  type Settings,
  type Step,
  type Task,
} from '../../playbook/model.ts'
import { writtenText } from '../../yaml/variables.ts'
import { moduleOfStep } from '../step-module.ts'
import { templatesIn } from '../templates.ts'
import { unlessRefused } from '../unless-refused.ts'
import { systemsWhere } from './conditions.ts'
import { guessedFiles } from './guessed-files.ts'
import { includedRoles, includedTasks } from './inclusions.ts'
import { isOtherSystemsModule, SYSTEMS } from './systems.ts'
import type { Whereabouts } from './whereabouts.ts'

export interface ReachOptions {
  readonly registry: Registry
  /** One that reports nothing, since much of what it reads will never run. */
  readonly loader: Loader
  readonly extraVars: Variables
}

export interface Reached {
  readonly steps: { readonly step: Step; readonly where: Whereabouts }[]
  readonly sources: { readonly source: Template | Expression; readonly where: Whereabouts }[]
}

const conditionsOf = (step: Step) => [
  ...('loop' in step ? (step.loop?.breakWhen ?? []) : []),
  ...(step.kind === 'task' ? [...step.changedWhen, ...step.failedWhen, ...step.until] : []),
]

function dataOf(step: Step): (Raw | undefined)[] {
  const loop = 'loop' in step ? [step.loop?.source, step.loop?.label] : []
  if (step.kind === 'task')
    return [...loop, step.action.args, ...step.action.argumentTemplates, step.retries, step.delay]
  return [...loop, step.kind === 'include' ? step.args : undefined]
}

export function reachOf(plays: readonly Play[], { registry, loader, extraVars }: ReachOptions): Reached {
  const reached: Reached = { steps: [], sources: [] }
  const assigned = new Map<string, Raw[]>()
  const followed = new Set<string>()

  function note(data: readonly (Raw | undefined)[], where: Whereabouts): void {
    for (const source of data.flatMap(templatesIn)) reached.sources.push({ source, where })
  }

  function withLayer(variables: Variables | undefined, where: Whereabouts): Whereabouts {
    if (!variables?.size) return where
    const inside = { ...where, layers: [...where.layers, variables] }
    note([...variables.values()], inside)
    return inside
  }

  function assign(variables: Iterable<readonly [Raw, Raw]>): void {
    for (const [name, value] of variables) {
      const known = assigned.get(writtenText(name)) ?? []
      if (!known.includes(value)) assigned.set(writtenText(name), [...known, value])
    }
  }

  function readVariables(name: Raw | undefined, from: string, where: Whereabouts): void {
    for (const { file, systems } of guessedFiles((guess) => guess.ofRaw(name), 'vars', from, where)) {
      const variables = unlessRefused(() => loader.files.variables(file)) ?? new Map()
      assign(variables)
      note([...variables.values()], { ...where, systems })
    }
  }

  function enter(settings: Settings, around: Whereabouts): Whereabouts {
    const layers = [...around.layers, settings.vars]
    const systems = systemsWhere(settings.when, { ...around, layers }, registry.library)
    const where = withLayer(settings.vars, { ...around, systems })
    for (const source of settings.when) if (typeof source !== 'boolean') reached.sources.push({ source, where })
    const { name, keywords, environment, moduleDefaults } = settings
    note([name, ...Object.values<Raw | undefined>({ ...keywords }), ...environment, ...moduleDefaults.values()], where)
    return where
  }

  function visitAll(steps: readonly Step[], around: Whereabouts): void {
    for (const step of steps) visit(step, around)
  }

  function visit(step: Step, around: Whereabouts): void {
    const isOthers = step.kind === 'task' && isOtherSystemsModule(writtenText(step.action.module))
    const loop = 'loop' in step ? step.loop : undefined
    const loops = loop ? new Map(around.loops).set(writtenText(loop.variable ?? 'item'), loop) : around.loops
    const entered = enter(step, { ...around, loops, systems: isOthers ? [] : around.systems })
    const where = withLayer('parameters' in step ? step.parameters : undefined, entered)
    reached.steps.push({ step, where })
    note(dataOf(step), where)
    for (const source of conditionsOf(step)) if (typeof source !== 'boolean') reached.sources.push({ source, where })
    if (step.kind === 'block') visitAll([...step.body, ...step.rescue, ...step.always], where)
    else if (step.kind === 'role') visitRole(step.role, where)
    else if (step.kind === 'include') follow(step, step.apply ? enter(step.apply, where) : where)
    else if (step.kind === 'task') takeEffect(step, where)
  }

  function visitRole(role: Role, around: Whereabouts): void {
    const inside = { ...around, role, layers: [role.defaults, ...around.layers] }
    note([...role.defaults.values()], inside)
    visitAll([...role.dependencies, ...role.tasks, ...role.handlers], withLayer(role.vars, inside))
  }

  function follow(include: Include, where: Whereabouts): void {
    function isNew(what: string, { systems }: Pick<Whereabouts, 'systems'>): boolean {
      const key = JSON.stringify([include.at, what, systems.map((system) => SYSTEMS.indexOf(system))])
      return followed.size < followed.add(key).size
    }
    if (include.what === 'tasks') {
      for (const { file, steps, systems } of includedTasks(include, where, loader)) {
        if (isNew(file, { systems })) visitAll(steps, { ...where, systems })
      }
    } else {
      for (const { role, systems } of includedRoles(include, where, loader)) {
        if (isNew(role.identity, { systems })) visitRole(role, { ...where, systems })
      }
    }
  }

  function takeEffect(task: Task, where: Whereabouts): void {
    const { args } = task.action
    const effect = moduleOfStep(task, registry)?.effect
    if (effect === 'sets-variables' && where.systems.length > 0) assign(args)
    if (effect === 'includes-variables') readVariables(args.get('file') ?? args.get(FREE_FORM), task.at.file, where)
  }

  for (const play of plays) {
    followed.clear()
    const where = enter(play, { play, role: undefined, systems: SYSTEMS, layers: [], assigned, loops: new Map() })
    assign(extraVars)
    readVariables([...play.varsFiles], play.at.file, where)
    visitAll([...play.preTasks, ...play.roles, ...play.tasks, ...play.postTasks, ...play.handlers], where)
  }
  return reached
}
