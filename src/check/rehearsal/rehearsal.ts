import { MusterError, type Problem, problemOf } from '../../core/errors.ts'
import { asBoolean, type Variables } from '../../core/value.ts'
import type { Library } from '../../jinja/index.ts'
import { generatedTask } from '../../playbook/generated.ts'
import type { Include, Play, Task } from '../../playbook/model.ts'
import { runsInLockstep } from '../../playbook/strategy.ts'
import { includedVariables } from '../named-files.ts'
import { moduleOfStep } from '../step-module.ts'
import { softened, templateProblems } from '../templates.ts'
import { mayBeEmpty, type StepContext, type Visit, type Walked, type WalkOptions } from '../walk.ts'
import { additionOf, launchesSome, launchLoopedOver, loopVariables, stackCount, storedVariables } from './effects.ts'
import { ExpectedHosts, type Host, textsOf } from './hosts.ts'
import { type Assignment, Precedence } from './precedence.ts'
import type { RunFacts } from './run-facts.ts'
import { constantOf, mayBeOn, type Source, UNKNOWN } from './sources.ts'
import { stepProblems } from './step-problems.ts'
import { Suspicion } from './suspicion.ts'
import type { Certainty } from './task-uses.ts'

interface Cast {
  readonly hosts: readonly Host[]
  /** Their names, if the play can have no other hosts. */
  readonly all: ReadonlySet<string> | undefined
  readonly sure: ReadonlySet<string>
  /** The host in whose variables a task's arguments are worked out: the only one, or else one that is unknown. */
  readonly lead: string
  /** One of each kind of host. */
  samples?: readonly Host[]
}

const NOBODY: ReadonlySet<string> = new Set()

/** A regular expression may take any time, so it is left to the run. */
function patternsOf(play: Play, hostless: readonly Source[], library: Library): string[] | undefined {
  const patterns = textsOf(constantOf(play.hosts, hostless, library))
  return patterns?.some((pattern) => pattern.includes('~')) ? undefined : patterns
}

/**
 * Goes through the plays in the run's order, and keeps track of which hosts and variables there will be. So it finds
 * the tasks that read a broken variable, or need what muster lacks. Whatever it can't know makes an error a warning.
 */
export class Rehearsal {
  readonly suspicion: Suspicion
  readonly #library: Library
  readonly #options: RunFacts & WalkOptions
  readonly #hosts: ExpectedHosts
  readonly #precedence: Precedence
  /** The registered results that are sure to hold an instance. */
  readonly #launched = new Set<string>()
  /** Checks variables that only the rehearsal comes across, such as the `group_vars` of an added host. */
  readonly #inspect: (variables: Variables) => Problem[]
  #firstFolder: string | undefined
  #handlersStore = false

  constructor(options: RunFacts & WalkOptions, inspect: (variables: Variables) => Problem[]) {
    this.#options = options
    this.#library = options.registry.library
    this.suspicion = new Suspicion(this.#library)
    this.#inspect = inspect
    this.#hosts = new ExpectedHosts(options)
    this.#precedence = new Precedence(this.#hosts, options.extraVars ?? new Map())
    this.suspicion.notice([...(options.extraVars ?? []), ...Object.entries(options.settings ?? {})])
  }

  play(play: Play, walked: Walked, varsFiles: readonly (Variables | undefined)[]): Problem[] {
    this.#precedence.enterPlay(play, walked, varsFiles)
    const hostless = this.#precedence.sourcesOf(undefined, walked.top)
    const cast = this.#cast(play, hostless)
    const visits = [...this.#gathering(play, walked.top, hostless), ...walked.visits]
    for (const { step } of [{ step: play }, ...visits]) {
      this.suspicion.notice(Object.entries(step.keywords))
      if ('role' in step) this.suspicion.notice([...step.role.defaults, ...step.role.vars])
    }
    // A handler may run at any flush, so what it does counts from the start.
    const handlersFirst = visits.toSorted((a, b) => Number(b.inside.handler) - Number(a.inside.handler))
    const problems = [
      ...this.#strategyProblems(play, hostless),
      ...this.#unknownHosts(play, hostless),
      ...this.#inventoryProblems(play, cast),
      ...handlersFirst.flatMap((visit) => this.#step(visit, cast, walked)),
    ]
    if (this.#handlersStore) this.#precedence.forgetOrder()
    this.#handlersStore = false
    return softened(problems, this.#options.mayRunNothing ?? false)
  }

  #cast(play: Play, hostless: readonly Source[]): Cast {
    const { hosts, complete } = this.#hosts.select(patternsOf(play, hostless, this.#library))
    const sure = new Set(hosts.flatMap((host) => (host.sure ? host.name : [])))
    const all = complete ? new Set(hosts.map(({ name }) => name)) : undefined
    return { hosts, all, sure, lead: (hosts.length === 1 && hosts[0]?.name) || this.#hosts.stranger() }
  }

  /** The run stops at such a play even if it has no hosts. */
  #strategyProblems(play: Play, hostless: readonly Source[]): Problem[] {
    const strategy =
      play.strategy === undefined ? this.#options.strategy : constantOf(play.strategy, hostless, this.#library)
    try {
      if (typeof strategy === 'string') runsInLockstep(strategy, play.keywordPositions?.get('strategy') ?? play.at)
      return []
    } catch (error) {
      if (!(error instanceof MusterError)) throw error
      const from = play.strategy === undefined ? 'It comes from ansible.cfg or ANSIBLE_STRATEGY. ' : ''
      return [{ ...problemOf(error), hint: `${from}${error.hint}` }]
    }
  }

  /** `up` stops at such a play, by when it would have launched, or replaced, the hosts that the play was meant for. */
  #unknownHosts(play: Play, hostless: readonly Source[]): Problem[] {
    const patterns = this.#options.mode === 'up' ? patternsOf(play, hostless, this.#library) : undefined
    return this.#hosts.unknownIn(patterns ?? []).map(({ name, hint }) => ({
      severity: 'error',
      message: `no host or group is named "${name}"`,
      at: play.at,
      hint,
    }))
  }

  /** The inventory's own hosts have been looked at already, from the folder of the first play. */
  #inventoryProblems({ folder }: Play, { hosts }: Cast): Problem[] {
    this.#firstFolder ??= folder
    return hosts
      .filter(({ name }) => folder !== this.#firstFolder || this.#hosts.wasAdded(name))
      .flatMap(({ name }) => {
        const layers = this.#hosts.layersOf(name, folder)
        if (!(layers instanceof MusterError)) return layers.flatMap(this.#inspect)
        this.suspicion.raised = true
        return problemOf(layers, 'warning')
      })
  }

  /** The task that a play starts with by itself. */
  #gathering(play: Play, top: StepContext, hostless: readonly Source[]): Visit[] {
    const { gathering, selects } = this.#options
    const asked =
      play.gatherFacts === undefined
        ? gathering !== 'explicit'
        : asBoolean(constantOf(play.gatherFacts, hostless, this.#library))
    if (asked === false) return []
    const tags = play.tags.length === 0 ? ['always'] : textsOf([...play.tags])
    const sure = asked && gathering !== 'smart' && tags && (selects?.(tags) ?? !tags.includes('never'))
    const around = { ...top, skippable: top.skippable || !sure }
    const step = generatedTask('setup', play.gatherArguments, { at: play.at, name: 'Gathering Facts', tags: [] })
    return [{ step, outside: around, inside: around }]
  }

  #step({ step, outside, inside }: Visit, cast: Cast, { unfollowed, repeated }: Walked): Problem[] {
    if (step.kind === 'meta' && step.action === 'refresh_inventory') this.#hosts.loseTrack()
    if (step.kind === 'meta' && step.action === 'flush_handlers' && this.#handlersStore) this.#precedence.forgetOrder()
    if (step.kind !== 'task' && step.kind !== 'include') return []
    const sources = () => [...loopVariables(step), ...this.#precedence.sourcesOf(cast.lead, inside)]
    const reached = !outside.skippable && step.when.every((condition) => condition === true)
    const overInstances = step.kind === 'task' && reached && this.#loopsOverInstances(step, outside, sources)
    const runs = !inside.skippable || overInstances
    const problems = this.suspicion.raised
      ? this.#onEachHost(step, inside, cast, { asked: !outside.skippable, reached, runs })
      : []
    if (step.register) this.#launched.delete(step.register)
    if (unfollowed.has(step)) this.#mayDoAnything()
    if (repeated.has(step)) this.#precedence.forgetOrder()
    if (step.kind === 'task') {
      // A stack file's `vars` are arguments of such a task.
      if (overInstances && cast.sure.size > 0) problems.push(...templateProblems(this.#library, step.action.args))
      problems.push(...this.#carryOut(step, inside, cast, runs && cast.sure.size > 0, sources))
    }
    if (step.register) this.#store('set_fact', new Map([[step.register, UNKNOWN]]), cast, inside, false)
    return problems
  }

  /** Whether a loop that looks as if it may be empty goes through instances that are sure to have been launched. */
  #loopsOverInstances(task: Task, around: StepContext, sources: () => Source[]): boolean {
    if (!mayBeEmpty(task.loop) || task.failedWhen.length > 0) return false
    if (this.#launched.has(launchLoopedOver(task) ?? '')) return true
    const addsHosts = moduleOfStep(task, this.#options.registry)?.effect === 'adds-hosts'
    return addsHosts && (stackCount(task, around, sources()) ?? 0) > 0
  }

  #onEachHost(step: Task | Include, around: StepContext, cast: Cast, sure: Certainty) {
    cast.samples ??= [
      ...new Map(
        cast.hosts.map((host) => [
          [host.sure, this.#hosts.likeness(host.name, around.play.folder), this.#precedence.history(host.name)].join(),
          host,
        ]),
      ).values(),
    ]
    const knowledge = { options: this.#options, hosts: this.#hosts, precedence: this.#precedence }
    return stepProblems(step, around, cast.samples, sure, knowledge)
  }

  /** Takes note of what a task leaves behind. */
  #carryOut(task: Task, around: StepContext, cast: Cast, sure: boolean, sources: () => Source[]): Problem[] {
    const module = moduleOfStep(task, this.#options.registry)
    if (typeof task.action.module !== 'string') this.#mayDoAnything()
    else if (!module || module.effect === 'sets-facts') this.#store('facts', undefined, cast, around, false)
    else if (module.effect === 'adds-groups') this.#hosts.loseTrack()
    else if (module.effect === 'sets-variables') {
      this.#store('set_fact', storedVariables(task, module, around, sources), cast, around, sure)
    } else if (module.effect === 'adds-hosts') {
      const addition = additionOf(task, module, around, sources())
      this.suspicion.notice(addition.variables ?? [])
      this.#hosts.add({ ...addition, sure })
    } else if (module.effect === 'includes-variables') {
      const variables = includedVariables(task, module, around, this.#options.loader.files)
      this.#store('include_vars', variables, cast, around, sure)
      return variables ? this.#inspect(variables) : []
    } else if (module.launchesInstances && task.register && sure) {
      const real = !this.#options.checkMode && around.keywords.check_mode === undefined
      if (real && launchesSome(task, sources(), this.#library)) this.#launched.add(task.register)
    }
    return []
  }

  #store(rank: Assignment['rank'], variables: Variables | undefined, cast: Cast, around: StepContext, sure: boolean) {
    this.#handlersStore ||= around.handler && rank !== 'facts'
    const elsewhere = mayBeOn(around.keywords.delegate_facts)
    this.suspicion.notice(variables ?? [])
    const hosts = elsewhere ? undefined : cast.all
    this.#precedence.assign({ rank, variables, hosts, sureFor: sure && !elsewhere ? cast.sure : NOBODY })
  }

  #mayDoAnything(): void {
    this.#hosts.loseTrack()
    this.#precedence.assign({ rank: 'set_fact', variables: undefined, hosts: undefined, sureFor: NOBODY })
  }
}
