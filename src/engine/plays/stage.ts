import pLimit, { type LimitFunction } from 'p-limit'
import type { Variables } from '../../core/value.ts'
import type { Play, Role, Step } from '../../playbook/model.ts'
import { LookAhead } from '../ahead/look-ahead.ts'
import type { Run } from '../run-state.ts'
import { enter, exported, type Frame, NO_VARIABLES, outermostFrame, overlay } from './frame.ts'
import { insideRole, leaves, type Placed, sectionsOf, walk } from './walk.ts'

/** One play while it runs: its roles, its handlers and where each of its hosts stands. */
export class Stage {
  readonly run: Run
  readonly play: Play
  readonly frame: Frame
  prompted: Variables = NO_VARIABLES
  /** The defaults and variables of the play's public roles. */
  roleDefaults: Variables = NO_VARIABLES
  roleVars: Variables = NO_VARIABLES
  readonly roles: Role[] = []
  /** In the order that they run. */
  readonly handlers: Placed[] = []
  readonly notified = new Map<Placed, Set<string>>()
  /** The hosts that have been through each use of a role. */
  readonly rolesDone = new Map<string, Set<string>>()
  /** How many tasks have run, not skipped, on each host. */
  readonly tasksRun = new Map<string, number>()
  /** Hosts that `end_role` has taken out of the role that they are in. */
  readonly leavingRole = new Set<string>()
  /** Hosts that `any_errors_fatal` has stopped between two of their steps. */
  readonly doomed = new Set<string>()
  /** Hosts that failed with another's `run_once` task. As in Ansible, the nearest `rescue` is not for them. */
  readonly pastRescue = new Set<string>()
  readonly ahead: LookAhead = new LookAhead(this)
  hosts: readonly string[] = []
  batch: readonly string[] = []
  /** The hosts of this batch that have failed. */
  readonly failures = new Set<string>()
  lockstep = true
  ending: 'batch' | 'play' | 'run' | undefined
  readonly #removed = new Set<string>()
  readonly #ended = new Set<string>()
  readonly #published = new Set<Role>()
  readonly #rolesWithHandlers = new Set<string>()
  readonly #turns = new Map<Step | number, LimitFunction>()
  #remaining = new WeakMap<readonly string[], string[]>()

  constructor(run: Run, play: Play) {
    this.run = run
    this.play = play
    // The play's own variables rank far below a block's, so they stay out of the frame.
    this.frame = enter(outermostFrame(play.folder), { ...play, vars: NO_VARIABLES })
    this.takeIn(play.roles, this.frame)
    this.#addHandlers(play.handlers, this.frame)
    this.takeIn(sectionsOf(play).flat(), this.frame)
  }

  /** Makes steps known to the play, and with them their roles' handlers and public variables. */
  takeIn(steps: readonly Step[], around: Frame): void {
    for (const { step, frame } of walk(steps, around)) {
      if (step.kind === 'task' || step.kind === 'include') this.run.unreached.add(step)
      if (step.kind !== 'role') continue
      const { role } = step
      const outermost = frame.roles.length === around.roles.length
      if (outermost && !this.roles.includes(role)) this.roles.push(role)
      if (step.public && !this.#published.has(role)) {
        this.#published.add(role)
        this.roleDefaults = overlay(this.roleDefaults, exported(role, 'defaults'))
        this.roleVars = overlay(this.roleVars, exported(role, 'vars'))
      }
      if (this.#rolesWithHandlers.has(role.identity)) continue
      this.#rolesWithHandlers.add(role.identity)
      this.#addHandlers(role.handlers, insideRole(step, frame))
    }
  }

  #addHandlers(steps: readonly Step[], around: Frame): void {
    for (const handler of leaves(steps, { ...around, inHandler: true })) {
      this.handlers.push(handler)
      if (handler.step.kind !== 'meta') this.run.unreached.add(handler.step)
    }
  }

  /** Under the free strategy hosts reach a task apart, and still share its `throttle`, or else the run's `forks`. */
  turns(step: Step, width: number): LimitFunction {
    const key = width === this.run.options.forks ? width : step
    const limit = (!this.lockstep && this.#turns.get(key)) || pLimit(width)
    this.#turns.set(key, limit)
    return limit
  }

  /** Those of the hosts that are still in the play, as `ansible_play_hosts` lists them. */
  remaining(hosts: readonly string[]): string[] {
    const left = this.#remaining.get(hosts) ?? hosts.filter((host) => !this.#removed.has(host))
    this.#remaining.set(hosts, left)
    return left
  }

  remove(host: string): void {
    this.#removed.add(host)
    this.#remaining = new WeakMap()
  }

  restore(host: string): void {
    if (!this.#ended.has(host)) this.#removed.delete(host)
    this.#remaining = new WeakMap()
  }

  end(host: string): void {
    this.#ended.add(host)
    this.remove(host)
  }

  /** A host that has failed may still run: its `always` blocks, and forced handlers. */
  canRun(host: string): boolean {
    if (this.ending || this.#ended.has(host) || this.leavingRole.has(host)) return false
    return this.run.hosts.of(host).trouble !== 'unreachable'
  }
}
