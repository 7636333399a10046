import { MusterError, type Problem, problemOf } from '../core/errors.ts'
import { asBoolean, type Dict, type Raw, Template, type Variables } from '../core/value.ts'
import type { Library } from '../jinja/index.ts'
import type { Registry } from '../modules/registry.ts'
import { IncludeError, type Loader } from '../playbook/loader.ts'
import {
  type Include,
  type Keywords,
  type Loop,
  type Play,
  type Role,
  type Settings,
  type Step,
  withDependencies,
} from '../playbook/model.ts'
import { writtenText } from '../yaml/variables.ts'

/** What a step takes from the play, roles, blocks and includes around it. */
export interface StepContext {
  readonly library: Library
  readonly play: Play
  readonly role: Role | undefined
  /** It may be skipped, or its failure forgiven, so a mistake in it need not stop the run. */
  readonly doubtful: boolean
  /** As `doubtful`, but being in a dynamic include is no reason by itself, and being in a repeated role is. */
  readonly skippable: boolean
  readonly dynamic: boolean
  readonly handler: boolean
  readonly keywords: Keywords
  readonly tags: readonly Raw[]
  readonly moduleDefaults: ReadonlySet<string>
  readonly variables: readonly Variables[]
  /** The same but for the play's own, apart by precedence. In each list, later ones win. */
  readonly ranks: Readonly<Record<'parameters' | 'vars' | 'roleVars' | 'roleDefaults', readonly Variables[]>>
  /** The play, and the roles, blocks and task that give the keywords, outermost first. */
  readonly settings: readonly Settings[]
}

export interface Visit {
  readonly step: Step
  /** Before the step's own conditions and loop, which are evaluated whatever they then decide. */
  readonly outside: StepContext
  readonly inside: StepContext
}

export interface Walked {
  /** What the play gives all its steps. */
  readonly top: StepContext
  readonly visits: Visit[]
  /** Mistakes in files that are included at run time. */
  readonly problems: Problem[]
  /** Some role's name or parts are known only at run time. */
  partial: boolean
  /** The includes whose content is known only at run time. */
  readonly unfollowed: Set<Step>
  /** The includes whose content has been visited already. */
  readonly repeated: Set<Step>
}

export interface WalkOptions {
  readonly registry: Registry
  readonly loader: Loader
  /** Whether the run's flags let a task with these tags run. By default, all but `never` do. */
  readonly selects?: ((tags: readonly string[]) => boolean) | undefined
}

/** Every step that a play may reach, through each dynamic include whose name is literal. An `idle` play has no hosts. */
export function walkPlay(
  play: Play,
  { registry, loader, selects = (tags) => !tags.includes('never') }: WalkOptions,
  idle: boolean,
): Walked {
  const top = within(doubting(surroundOf(play, registry.library), idle), play)
  const walked: Walked = { top, visits: [], problems: [], partial: false, unfollowed: new Set(), repeated: new Set() }
  const followed = new Set<string>()
  const used = new Set<string>()
  let mayHaveEnded = false

  function visit(step: Step, around: StepContext): void {
    const settled = withParameters(within(around, step), parametersOf(step))
    const leaf = step.kind !== 'block' && step.kind !== 'role'
    const unselected = leaf && (settled.tags.some(isTemplate) || !selects(settled.tags.map(writtenText)))
    const outside = doubting(settled, mayHaveEnded || unselected)
    const inside = doubting(outside, mayBeSkipped(step) || (step.kind === 'task' && step.failedWhen.length > 0))
    walked.visits.push({ step, outside, inside })
    if (step.kind === 'meta') {
      mayHaveEnded ||= step.action.startsWith('end_')
    } else if (step.kind === 'role') {
      const skippable = inside.skippable || (used.has(step.role.identity) && !step.allowDuplicates)
      used.add(step.role.identity)
      visitRole(step.role, { ...inside, skippable, variables: [...inside.variables, step.parameters] })
    } else if (step.kind === 'include') {
      follow(step, inside)
    } else if (step.kind === 'block') {
      visitAll(step.body, doubting(inside, step.rescue.length > 0))
      visitAll(step.rescue, doubting(inside, true))
      visitAll(step.always, inside)
    }
  }

  function visitAll(steps: readonly Step[], around: StepContext): void {
    for (const step of steps) visit(step, around)
  }

  function visitRole(role: Role, around: StepContext): void {
    const roles = withDependencies(role)
    const ranks = {
      ...around.ranks,
      roleVars: [...around.ranks.roleVars, ...roles.map(({ vars }) => vars)],
      roleDefaults: [...roles.map(({ defaults }) => defaults), ...around.ranks.roleDefaults, role.defaults],
    }
    const inside = { ...around, role, ranks, variables: [role.defaults, ...around.variables, role.vars] }
    visitAll([...role.dependencies, ...role.tasks], inside)
    visitAll(role.handlers, { ...doubting(inside, true), handler: true })
  }

  function follow(include: Include, around: StepContext): void {
    const { what, args, origin, apply, targetAt } = include
    if ([...args.values()].some(isTemplate)) {
      walked.partial ||= what === 'role'
      walked.unfollowed.add(include)
      return
    }
    const applied = apply ? within(around, apply) : around
    // The include's own tags do not select the tasks in it.
    const untagged = applied.tags.filter((tag) => !include.tags.includes(tag)).map(writtenText)
    const varies = include.loop !== undefined || include.keywords.run_once !== undefined || !selects(untagged)
    const inside = { ...doubting(applied, varies), doubtful: true, dynamic: true }
    function isNew(identity: string): boolean {
      if (followed.has(identity)) walked.repeated.add(include)
      followed.add(identity)
      return !walked.repeated.has(include)
    }
    try {
      if (what === 'tasks') {
        const { file, steps } = loader.tasks(writtenText(args.get('file') ?? ''), origin)
        if (isNew(file)) visitAll(steps, inside)
      } else {
        const role = loader.role(writtenText(args.get('name') ?? ''), args as Dict, origin)
        if (isNew(role.identity)) visitRole(role, inside)
      }
    } catch (error) {
      if (!(error instanceof MusterError)) throw error
      walked.partial ||= what === 'role'
      walked.unfollowed.add(include)
      // An earlier task may write a missing file or install a missing role, but a file that is there will be read.
      const certain = error instanceof IncludeError && !around.doubtful
      for (const problem of error instanceof IncludeError ? error.problems : [problemOf(error)]) {
        walked.problems.push({ ...problem, at: problem.at ?? targetAt, severity: certain ? 'error' : 'warning' })
      }
    }
  }

  visitAll([...play.preTasks, ...play.roles, ...play.tasks, ...play.postTasks], top)
  visitAll(play.handlers, { ...doubting(top, true), handler: true })
  return walked
}

function surroundOf(play: Play, library: Library): StepContext {
  const inherited = { keywords: {}, tags: [], moduleDefaults: new Set<string>(), variables: [], settings: [] }
  const doubtful = play.when.length > 0
  const ranks = { parameters: [], vars: [], roleVars: [], roleDefaults: [] }
  return {
    library,
    play,
    ranks,
    role: undefined,
    doubtful,
    skippable: doubtful,
    dynamic: false,
    handler: false,
    ...inherited,
  }
}

function within(around: StepContext, settings: Settings): StepContext {
  const keywords = { ...around.keywords, ...settings.keywords }
  return {
    ...doubting(around, keywords.ignore_errors !== undefined && asBoolean(keywords.ignore_errors) !== false),
    keywords,
    tags: [...around.tags, ...settings.tags],
    moduleDefaults: new Set([...around.moduleDefaults, ...settings.moduleDefaults.keys()]),
    variables: [...around.variables, settings.vars],
    ranks: settings === around.play ? around.ranks : { ...around.ranks, vars: [...around.ranks.vars, settings.vars] },
    settings: [...around.settings, settings],
  }
}

function parametersOf(step: Step): Variables | undefined {
  if (step.kind === 'include') return step.vars
  return 'parameters' in step ? step.parameters : undefined
}

function withParameters(around: StepContext, parameters: Variables | undefined): StepContext {
  if (!parameters) return around
  return { ...around, ranks: { ...around.ranks, parameters: [...around.ranks.parameters, parameters] } }
}

const isTemplate = (raw: Raw) => raw instanceof Template
const doubting = (around: StepContext, doubt: boolean): StepContext =>
  doubt ? { ...around, doubtful: true, skippable: true } : around

function mayBeSkipped(step: Step): boolean {
  return step.when.some((condition) => condition !== true) || ('loop' in step && mayBeEmpty(step.loop))
}

export function mayBeEmpty(loop: Loop | undefined): boolean {
  if (!loop) return false
  if (!Array.isArray(loop.source) || !(loop.lookup === undefined || ['items', 'list'].includes(loop.lookup))) {
    return true
  }
  return !loop.source.some((item) => !isTemplate(item) && !Array.isArray(item))
}
