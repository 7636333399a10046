// Guesses which looks a host's next calls will take. A wrong guess costs only time: each call is worked out again in
// its turn, and takes a kept look only if that is the very one that it asks for.
import { giveUpGuess, guess, isGuessing } from '../../computing/guess.ts'
import { type Dict, Template } from '../../core/value.ts'
import { holds, resolve } from '../../jinja/index.ts'
import { type Scope, withVariables } from '../../jinja/scope.ts'
import type { Look } from '../../modules/sdk/looks.ts'
import type { Module } from '../../modules/sdk/module.ts'
import type { Task } from '../../playbook/model.ts'
import { enter, type Frame } from '../plays/frame.ts'
import { booleanKeyword } from '../plays/keywords.ts'
import { isTagged } from '../plays/selection.ts'
import type { Stage } from '../plays/stage.ts'
import { writtenArguments } from '../tasks/arguments.ts'
import { type LoopItem, loopItems } from '../tasks/loop-items.ts'
import { scopeOf } from '../variables/scope.ts'
import { hasSameLogin, mayLookAhead, moduleOf } from './barriers.ts'
import type { Following } from './following.ts'

/** A task that is under way on a host. */
export interface Position {
  readonly step: Task
  readonly frame: Frame
  readonly following: Following
  readonly items?: readonly LoopItem[] | undefined
}

/** A task's calls, and the looks of those that have been guessed. */
interface Calls {
  readonly step: Task
  readonly frame: Frame
  readonly scope: Scope
  readonly items: readonly (LoopItem | undefined)[]
  readonly looks: (readonly Look[] | undefined)[]
  /** The module, if it may be looked ahead for. Otherwise the task is a barrier, unless it is skipped. */
  readonly module: Module | undefined
}

export class Forecast {
  readonly #stage: Stage
  readonly #host: string
  readonly #calls = new Map<Task, Calls>()
  /** Coming tasks that could not be guessed. Each is tried again in its turn. */
  readonly #barriers = new Set<Task>()
  /** The variables that tasks will have set by the time of the call that is being guessed. */
  #unknown = new Set<string>()
  #awaitsFacts = false

  constructor(stage: Stage, host: string) {
    this.#stage = stage
    this.#host = host
  }

  leave(step: Task): void {
    this.#calls.delete(step)
    this.#barriers.delete(step)
  }

  /** The looks of each call from this item on, up to the first barrier. A call that takes none gives an empty list. */
  *from(current: Position, item: number): Generator<readonly Look[]> {
    this.#unknown = new Set(current.step.register === undefined ? [] : [current.step.register])
    this.#awaitsFacts = moduleOf(this.#stage, current.step)?.effect === 'gathers-facts'
    const own = this.#calls.get(current.step) ?? this.#callsOf(current.step, current.frame, current, current.items)
    if (!(own && (yield* this.#each(own, item)))) return
    for (const { step, frame } of current.following()) {
      if (step.kind !== 'task' || this.#barriers.has(step)) return
      const isRun = guess(() => isTagged(this.#stage, { step, frame }))
      if (isRun === undefined) return
      if (!isRun || moduleOf(this.#stage, step)?.computesOnly) yield []
      else if (!(yield* this.#coming(step, frame, current))) return void this.#barriers.add(step)
      if (isRun && !this.#noteVariablesOf(step)) return
    }
  }

  *#coming(step: Task, around: Frame, current: Position): Generator<readonly Look[], boolean> {
    // An item may read what the one before it registered.
    if (step.loop && step.register !== undefined) this.#unknown.add(step.register)
    const calls = this.#calls.get(step) ?? this.#callsOf(step, enter(around, step), current)
    return calls !== undefined && (yield* this.#each(calls, 0))
  }

  /** False if there is no telling which variables the task sets. */
  #noteVariablesOf(step: Task): boolean {
    const { args, argumentTemplates } = step.action
    if (step.register !== undefined) this.#unknown.add(step.register)
    if (moduleOf(this.#stage, step)?.effect !== 'sets-variables') return true
    for (const name of args.keys()) this.#unknown.add(String(name))
    return argumentTemplates.length === 0 && ![...args.keys()].some((name) => name instanceof Template)
  }

  #callsOf(step: Task, frame: Frame, current: Position, known?: readonly LoopItem[]): Calls | undefined {
    const isOpen = mayLookAhead(this.#stage, step, frame) && hasSameLogin(frame, current.frame)
    if (!isOpen && frame.when.length === 0) return undefined
    const calls = guess(() => {
      const scope = this.#withoutUnknown(scopeOf(this.#stage, frame, this.#host))
      const items = known ?? (step.loop ? loopItems(step, step.loop, scope) : [undefined])
      return { step, frame, scope, items, looks: [], module: isOpen ? moduleOf(this.#stage, step) : undefined }
    })
    if (calls) this.#calls.set(step, calls)
    return calls
  }

  #withoutUnknown(scope: Scope): Scope {
    const get = (name: string) => {
      if (this.#unknown.has(name) || (name === 'hostvars' && this.#unknown.size > 0)) giveUpGuess()
      if (name === 'vars' || (this.#awaitsFacts && /^(ansible_|hostvars$)/.test(name))) giveUpGuess()
      return scope.get(name)
    }
    return { ...scope, get }
  }

  *#each(calls: Calls, from: number): Generator<readonly Look[], boolean> {
    for (let index = from; index < calls.items.length; index++) {
      const looks = calls.looks[index] ?? guess(() => this.#looksOf(calls, calls.items[index]))
      if (!looks) return false
      calls.looks[index] = looks
      yield looks
    }
    return true
  }

  #looksOf({ step, frame, scope: outer, module }: Calls, item: LoopItem | undefined): readonly Look[] | undefined {
    const { options, signal } = this.#stage.run
    const scope = item ? withVariables(outer, item.variables) : outer
    if (!frame.when.every((condition) => holds(condition, scope))) return []
    if (!module) return undefined
    const written = writtenArguments(module, step.action, frame, scope)
    function argument(name: string) {
      if (!isGuessing()) throw new Error('an argument was read after the guess had ended')
      const raw = written.get(name)
      return raw === undefined ? undefined : (resolve(new Map([[name, raw]]), scope) as Dict).get(name)
    }
    const check = options.planning || (booleanKeyword('check_mode', frame.keywords.check_mode, scope) ?? options.check)
    const diff = booleanKeyword('diff', frame.keywords.diff, scope) ?? options.diff
    return module.foresee?.({ host: this.#host, check, diff, signal, scope, argument })
  }
}
