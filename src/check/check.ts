import { MusterError, type Problem, problemOf } from '../core/errors.ts'
import type { Raw, Variables } from '../core/value.ts'
import { needsAnsible } from '../modules/fallback/needs-ansible.ts'
import { ansibleModuleName } from '../playbook/ansible-modules.ts'
import type { Play, Playbook, Task } from '../playbook/model.ts'
import { argumentProblems } from './arguments.ts'
import { connectionNearMisses } from './connection-variables.ts'
import { unheardNotifications } from './handlers.ts'
import { changesInventory, hasNoHosts } from './idle-plays.ts'
import { keywordProblems, loopProblems } from './keywords.ts'
import { lostAppends } from './lost-appends.ts'
import { missingModule } from './missing-module.ts'
import { readVarsFiles, templateFileProblems } from './named-files.ts'
import { Rehearsal } from './rehearsal/rehearsal.ts'
import type { RunFacts } from './rehearsal/run-facts.ts'
import { moduleOfStep } from './step-module.ts'
import { conditionProblems, softened, templateProblems } from './templates.ts'
import { unstableNames } from './unstable-names.ts'
import { type StepContext, type Visit, type WalkOptions, walkPlay } from './walk.ts'

export interface CheckOptions extends WalkOptions, RunFacts {
  readonly withAnsible: boolean
}

interface Checking extends CheckOptions {
  /** What `set_fact` and `vars_files` have defined so far. */
  readonly defined: Map<Raw, Raw>
  readonly seen: Set<Variables>
  readonly rehearsal: Rehearsal
  /** A play so far may have added hosts or groups. */
  inventoryMayChange: boolean
}

/** Finds mistakes without reaching any host. Only one that is sure to fail the run is an error. */
export function checkPlaybooks(playbooks: readonly Playbook[], options: CheckOptions): Problem[] {
  const rehearsal = new Rehearsal(options, (variables) => variableProblems(variables, checking))
  const checking: Checking = { ...options, defined: new Map(), seen: new Set(), rehearsal, inventoryMayChange: false }
  const plays = playbooks.flatMap(({ plays }) => plays)
  const found = [...inventoryProblems(plays, checking), ...plays.flatMap((play) => playProblems(play, checking))]
  return inReadingOrder(distinct(found))
}

function playProblems(play: Play, checking: Checking): Problem[] {
  const { library } = checking.registry
  const { layers: varsFiles, problems: inVarsFiles } = readVarsFiles(play, checking.loader.files)
  const layers = varsFiles.filter((layer) => layer !== undefined)
  for (const [name, value] of layers.flatMap((layer) => [...layer])) checking.defined.set(name, value)
  const walked = walkPlay(play, checking, !checking.inventoryMayChange && hasNoHosts(play, checking))
  checking.inventoryMayChange ||= walked.visits.some(({ step }) => changesInventory(step, checking.registry))
  const own = keywordProblems(library, play, { gather_facts: play.gatherFacts, force_handlers: play.forceHandlers })
  return [
    ...softened([...own, ...templateProblems(library, play.hosts, play.serial)], play.when.length > 0),
    ...inVarsFiles,
    ...[play.vars, ...layers].flatMap((variables) => variableProblems(variables, checking)),
    ...walked.visits.flatMap((visit) => stepProblems(visit, checking)),
    ...checking.rehearsal.play(play, walked, varsFiles),
    ...walked.problems,
    ...unheardNotifications(walked),
  ]
}

function stepProblems({ step, outside, inside }: Visit, checking: Checking): Problem[] {
  const { library } = checking.registry
  const more =
    step.kind === 'task' ? { retries: step.retries, delay: step.delay, async: step.async, poll: step.poll } : {}
  const loop = 'loop' in step ? step.loop : undefined
  const leaf = step.kind !== 'block' && step.kind !== 'role'
  return [
    ...softened(templateProblems(library, step.name)),
    ...softened(conditionProblems(library, step.when), outside.doubtful || loop !== undefined || !leaf),
    ...loopProblems(library, loop, outside.doubtful || step.when.length > 0, outside.dynamic),
    ...softened(
      [...keywordProblems(library, step, more), ...templateProblems(library, ...step.environment)],
      inside.doubtful || !leaf,
    ),
    ...inside.variables.flatMap((variables) => variableProblems(variables, checking)),
    ...(step.kind === 'include' ? softened(templateProblems(library, step.args), inside.doubtful) : []),
    ...(step.kind === 'task' ? taskProblems(step, inside, checking) : []),
  ]
}

function taskProblems(task: Task, around: StepContext, checking: Checking): Problem[] {
  const { action } = task
  const own = moduleOfStep(task, checking.registry)
  const module = checking.withAnsible && own && needsAnsible(own, action.args) ? undefined : own
  const { library } = checking.registry
  const problems = [
    ...(module ? argumentProblems(action, module, around) : templateProblems(library, action.module, action.args)),
    ...templateProblems(library, ...action.argumentTemplates),
    ...[task.changedWhen, task.failedWhen, task.until].flatMap((conditions) => conditionProblems(library, conditions)),
  ]
  const effect = module?.effect
  if (module?.fault) problems.push(problemOf(module.fault))
  if (module?.templateParam) problems.push(...templateFileProblems(task, module, around, checking.loader.files))
  if (effect === 'adds-hosts' || effect === 'sets-variables')
    problems.push(...connectionNearMisses(action.args, action.at))
  if (effect === 'sets-variables') {
    problems.push(...lostAppends(task, around))
    for (const [key, value] of action.args) checking.defined.set(key, value)
  }
  if (module?.launchesInstances && checking.mode !== 'run') {
    const definitionOf = (key: string) =>
      checking.defined.get(key) ?? around.variables.findLast((layer) => layer.has(key))?.get(key)
    problems.push(...unstableNames(task, definitionOf, library))
  }
  return [
    ...(module || checking.withAnsible ? [] : moduleProblems(task, around, checking)),
    ...softened(problems, around.doubtful),
  ]
}

/** Ansible refuses a name that is no module even in a task that is skipped, unless a dynamic include hides it. */
function moduleProblems(
  { action: { module, at } }: Task,
  { doubtful, dynamic }: StepContext,
  { registry }: Checking,
): Problem[] {
  if (typeof module !== 'string') return []
  const isOwn = registry.ansibleModuleFile?.(module) !== undefined
  const mayPass = dynamic || (doubtful && (isOwn || ansibleModuleName(module) !== undefined))
  return [problemOf(missingModule(module, at, registry), mayPass ? 'warning' : 'error')]
}

/** Variables are evaluated only when read, so a mistake in one is a warning until the rehearsal finds a reader. */
function variableProblems(variables: Variables, { seen, rehearsal, registry: { library } }: Checking): Problem[] {
  if (seen.has(variables)) return []
  seen.add(variables)
  rehearsal.suspicion.notice(variables)
  return [
    ...connectionNearMisses(variables),
    ...softened([...variables.values()].flatMap((value) => templateProblems(library, value))),
  ]
}

function inventoryProblems(plays: readonly Play[], checking: Checking): Problem[] {
  const { inventory } = checking
  const folder = plays[0]?.folder
  if (!inventory || folder === undefined) return []
  return ['localhost', ...inventory.hosts()].flatMap((host) => {
    try {
      return inventory.layersOf(host, folder).flatMap((variables) => variableProblems(variables, checking))
    } catch (error) {
      if (!(error instanceof MusterError)) throw error
      // The run may never read this host's files.
      return [problemOf(error, 'warning')]
    }
  })
}

/** A role that is used twice has each mistake once, as an error if it is one anywhere. */
function distinct(problems: readonly Problem[]): Problem[] {
  const byPlace = new Map<string, Problem>()
  for (const problem of problems) {
    const key = JSON.stringify([problem.at, problem.message])
    if (byPlace.get(key)?.severity !== 'error') byPlace.set(key, problem)
  }
  return [...byPlace.values()]
}

function inReadingOrder(problems: readonly Problem[]): Problem[] {
  const files = [...new Set(problems.map(({ at }) => at?.file))]
  return problems.toSorted(
    (a, b) => files.indexOf(a.at?.file) - files.indexOf(b.at?.file) || (a.at?.line ?? 0) - (b.at?.line ?? 0),
  )
}
