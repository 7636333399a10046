import type { Variables } from '../../core/value.ts'
import { CONNECTION_VARIABLES } from '../../playbook/connection-settings.ts'
import { type Play, withDependencies } from '../../playbook/model.ts'
import type { StepContext, Walked } from '../walk.ts'
import { type ExpectedHosts, mayBeAmong } from './hosts.ts'
import { ANYTHING, known, type Source } from './sources.ts'

/** What a task stores on its hosts. */
export interface Assignment {
  readonly rank: 'set_fact' | 'include_vars' | 'facts'
  /** None if not even the names are known. */
  readonly variables: Variables | undefined
  /** None if it may reach any host. */
  readonly hosts: ReadonlySet<string> | undefined
  /** The hosts that are sure to get it. */
  readonly sureFor: ReadonlySet<string>
}

const MAGIC = /^(?:inventory_|role_|ansible_play_)|^(?:groups|group_names|hostvars|vars|play_hosts|playbook_dir)$/
const SETTINGS: ReadonlySet<string> = new Set(Object.values(CONNECTION_VARIABLES).flat())
const FROM_MUSTER: Source = { maySet: (name) => MAGIC.test(name) }
const GATHERED: Source = { maySet: (name) => name.startsWith('ansible_') && !SETTINGS.has(name) }

const mayReach = ({ hosts }: Assignment, host: string) => !hosts || mayBeAmong(host, hosts)

/** Puts the sources of a task's variables in the order in which the engine's `scopeOf` asks them. */
export class Precedence {
  readonly #hosts: ExpectedHosts
  readonly #extra: Source
  /** The latest first. */
  #assignments: Assignment[] = []
  #ofPlay: Source[] = []
  #publicDefaults: Source[] = []

  constructor(hosts: ExpectedHosts, extraVars: Variables) {
    this.#hosts = hosts
    this.#extra = { variables: extraVars, sure: true, origin: '--extra-vars' }
  }

  enterPlay(play: Play, { visits }: Walked, varsFiles: readonly (Variables | undefined)[]): void {
    const uses = visits.flatMap(({ step, outside }) => (step.kind === 'role' && step.public ? { step, outside } : []))
    const published = (kind: 'vars' | 'defaults') => {
      const all = uses.flatMap(({ step, outside }) =>
        withDependencies(step.role).map((role) => ({ variables: role[kind], sure: !outside.dynamic })),
      )
      // Which of two roles has the last word is left open.
      const isContested = (name: string) => new Set(all.flatMap(({ variables }) => variables.get(name) ?? [])).size > 1
      return [{ maySet: isContested }, ...all]
    }
    const publishedLater = visits.some(({ step }) => step.kind === 'include' && step.args.has('public'))
    const prompted: Source = { maySet: (name) => play.prompts.some((prompt) => prompt.name === name) }
    this.#ofPlay = [
      ...(publishedLater ? [ANYTHING] : []),
      ...published('vars'),
      ...known(varsFiles),
      prompted,
      ...known([play.vars]),
    ]
    this.#publicDefaults = published('defaults')
  }

  assign(assignment: Assignment): void {
    this.#assignments.unshift(assignment)
  }

  /** Tasks that have been noted may run again, so any of the assignments so far may be the last. */
  forgetOrder(): void {
    this.#assignments = this.#assignments.map((assignment) => ({ ...assignment, sureFor: new Set() }))
  }

  /** What tasks have stored on a host, as far as it tells that host from another. */
  history(host: string): string {
    return this.#assignments.map((each) => (each.sureFor.has(host) ? 2 : Number(mayReach(each, host)))).join('')
  }

  /** With no host, those that a play's own keywords see. */
  sourcesOf(host: string | undefined, { ranks, play }: StepContext): Source[] {
    if (host === undefined) return [FROM_MUSTER, this.#extra, ...this.#ofPlay, ...this.#publicDefaults]
    return [
      FROM_MUSTER,
      this.#extra,
      ...known(ranks.parameters),
      ...this.#stored('set_fact', host),
      ...this.#stored('include_vars', host),
      ...known(ranks.vars),
      ...known(ranks.roleVars),
      ...this.#ofPlay,
      GATHERED,
      ...this.#stored('facts', host),
      ...this.#hosts.sourcesOf(host, play.folder),
      ...known(ranks.roleDefaults),
      ...this.#publicDefaults,
    ]
  }

  #stored(rank: Assignment['rank'], host: string): Source[] {
    return this.#assignments
      .filter((assignment) => assignment.rank === rank && mayReach(assignment, host))
      .map(({ variables, sureFor }) => (variables ? { variables, sure: sureFor.has(host) } : ANYTHING))
  }
}
