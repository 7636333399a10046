import { MusterError, type Problem, problemOf } from '../core/errors.ts'
import { asBoolean, type Dict, type Raw, Template, type Variables } from '../core/value.ts'
import { writtenText } from '../core/yaml/variables.ts'
import { IncludeError, type Loader } from '../playbook/loader.ts'
import type { Include, Keywords, Loop, Play, Role, Settings, Step } from '../playbook/model.ts'

/** What a step takes from the play, roles, blocks and includes around it. */
export interface Surround {
  readonly play: Play
  readonly role: Role | undefined
  /** It may be skipped, or its failure forgiven, so a mistake in it need not stop the run. */
  readonly doubtful: boolean
  readonly dynamic: boolean
  readonly handler: boolean
  readonly keywords: Keywords
  readonly tags: readonly Raw[]
  readonly moduleDefaults: ReadonlySet<string>
  readonly variables: readonly Variables[]
}

export interface Visit {
  readonly step: Step
  /** Before the step's own conditions and loop, which are evaluated whatever they then decide. */
  readonly outside: Surround
  readonly inside: Surround
}

export interface Walked {
  readonly visits: Visit[]
  /** Mistakes in files that are included at run time. */
  readonly problems: Problem[]
  /** Some role's name or parts are known only at run time. */
  partial: boolean
}

export interface WalkOptions {
  readonly loader: Loader
  /** Whether the run's flags let a task with these tags run. By default, all but `never` do. */
  readonly selects?: ((tags: readonly string[]) => boolean) | undefined
}

/** Every step that a play may reach, through each dynamic include whose name is literal. An `idle` play has no hosts. */
export function walkPlay(
  play: Play,
  { loader, selects = (tags) => !tags.includes('never') }: WalkOptions,
  idle: boolean,
): Walked {
  const walked: Walked = { visits: [], problems: [], partial: false }
  const followed = new Set<string>()
  let mayHaveEnded = false

  function visit(step: Step, around: Surround): void {
    const settled = within(around, step)
    const leaf = step.kind !== 'block' && step.kind !== 'role'
    const unselected = leaf && (settled.tags.some(isTemplate) || !selects(settled.tags.map(writtenText)))
    const outside = doubting(settled, mayHaveEnded || unselected)
    const inside = doubting(outside, mayBeSkipped(step) || (step.kind === 'task' && step.failedWhen.length > 0))
    walked.visits.push({ step, outside, inside })
    if (step.kind === 'meta') {
      mayHaveEnded ||= step.action.startsWith('end_')
    } else if (step.kind === 'role') {
      visitRole(step.role, { ...inside, variables: [...inside.variables, step.parameters] })
    } else if (step.kind === 'include') {
      follow(step, inside)
    } else if (step.kind === 'block') {
      visitAll(step.body, doubting(inside, step.rescue.length > 0))
      visitAll(step.rescue, doubting(inside, true))
      visitAll(step.always, inside)
    }
  }

  function visitAll(steps: readonly Step[], around: Surround): void {
    for (const step of steps) visit(step, around)
  }

  function visitRole(role: Role, around: Surround): void {
    const inside = { ...around, role, variables: [role.defaults, ...around.variables, role.vars] }
    visitAll([...role.dependencies, ...role.tasks], inside)
    visitAll(role.handlers, { ...inside, doubtful: true, handler: true })
  }

  function follow(include: Include, around: Surround): void {
    const { what, args, origin, apply, targetAt } = include
    if ([...args.values()].some(isTemplate)) {
      walked.partial ||= what === 'role'
      return
    }
    const inside = { ...(apply ? within(around, apply) : around), doubtful: true, dynamic: true }
    const isNew = (identity: string) => !followed.has(identity) && followed.add(identity)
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
      // An earlier task may write a missing file or install a missing role, but a file that is there will be read.
      const certain = error instanceof IncludeError && !around.doubtful
      for (const problem of error instanceof IncludeError ? error.problems : [problemOf(error)]) {
        walked.problems.push({ ...problem, at: problem.at ?? targetAt, severity: certain ? 'error' : 'warning' })
      }
    }
  }

  const top = within(doubting(surroundOf(play), idle), play)
  visitAll([...play.preTasks, ...play.roles, ...play.tasks, ...play.postTasks], top)
  visitAll(play.handlers, { ...top, doubtful: true, handler: true })
  return walked
}

function surroundOf(play: Play): Surround {
  const inherited = { keywords: {}, tags: [], moduleDefaults: new Set<string>(), variables: [] }
  return { play, role: undefined, doubtful: play.when.length > 0, dynamic: false, handler: false, ...inherited }
}

function within(around: Surround, settings: Settings): Surround {
  const keywords = { ...around.keywords, ...settings.keywords }
  return {
    ...doubting(around, keywords.ignore_errors !== undefined && asBoolean(keywords.ignore_errors) !== false),
    keywords,
    tags: [...around.tags, ...settings.tags],
    moduleDefaults: new Set([...around.moduleDefaults, ...settings.moduleDefaults.keys()]),
    variables: [...around.variables, settings.vars],
  }
}

const isTemplate = (raw: Raw) => raw instanceof Template
const doubting = (around: Surround, doubt: boolean): Surround => (doubt ? { ...around, doubtful: true } : around)

function mayBeSkipped(step: Step): boolean {
  return step.when.some((condition) => condition !== true) || ('loop' in step && mayBeEmpty(step.loop))
}

function mayBeEmpty(loop: Loop | undefined): boolean {
  if (!loop) return false
  if (!Array.isArray(loop.source) || !(loop.lookup === undefined || ['items', 'list'].includes(loop.lookup))) {
    return true
  }
  return !loop.source.some((item) => !isTemplate(item) && !Array.isArray(item))
}
