import { missingModule } from '../../check/missing-module.ts'
import type { Connection, Shell } from '../../connection/connection.ts'
import { runFollowed } from '../../connection/follow.ts'
import { CannotAsk } from '../../connection/known-instances.ts'
import { MusterError } from '../../core/errors.ts'
import { type Dict, Template } from '../../core/value.ts'
import type { Scope } from '../../jinja/scope.ts'
import { needsAnsible } from '../../modules/fallback/needs-ansible.ts'
import { type Module, type TaskContext, usesLooks } from '../../modules/sdk/module.ts'
import type { Task } from '../../playbook/model.ts'
import { mayLookAhead } from '../ahead/barriers.ts'
import type { Following } from '../ahead/following.ts'
import { NO_VARIABLES } from '../plays/frame.ts'
import { booleanKeyword, textKeyword, withKeywordsInForce } from '../plays/keywords.ts'
import type { Run } from '../run-state.ts'
import { resolveArguments, resolveEnvironment, writtenArguments } from './arguments.ts'
import { delegateTarget, withDelegatedVariables } from './delegation.ts'
import type { LoopItem } from './loop-items.ts'
import type { Place } from './settle.ts'
import { type TaskTarget, targetOf } from './target.ts'

/** A task on one host. Its items share their shells, which keeps their requests together and in order. */
export interface TaskSite extends Place<Task> {
  readonly shells: Map<Connection, Map<string, Shell>>
  readonly following: Following
  /** Those of its loop, once they are known. */
  items?: readonly LoopItem[]
}

/** A module with all that it needs to run once. */
export interface Call {
  readonly module: Module
  readonly args: Dict
  readonly scope: Scope
  readonly delegate: string | undefined
  readonly check: boolean
  readonly diff: boolean
  /** Whether the module says for itself what it changed, or can change nothing. */
  isAccountedFor(): boolean
  /** The context for one attempt. A time limit brings its own signal. */
  context(signal: AbortSignal): TaskContext
}

/** Tasks can read these as `ansible_connection`, `ansible_port` and `ansible_user`. */
const MIRRORED_KEYWORDS = ['connection', 'port', 'remote_user'] as const

/** The module that runs the task, and its arguments. Under `--with-ansible`, their values may decide which it is. */
function moduleAndArguments({ stage: { run, roles }, step: { action }, frame }: TaskSite, scope: Scope) {
  const name = textKeyword(action.module, scope) ?? ''
  const ofAnsible = () =>
    run.fallback?.(
      name,
      [...frame.roles, ...roles].map((role) => role.folder),
    )
  const first = run.registry.findModule(name) ?? ofAnsible()
  if (!first) throw missingModule(name, action.at, run.registry)
  const written = writtenArguments(first, action, frame, scope)
  const args = resolveArguments(first, written, scope)
  return { module: (run.fallback && needsAnsible(first, args) && ofAnsible()) || first, written, args }
}

function once<T>(make: () => T): () => T {
  let made: { value: T } | { error: unknown } | undefined
  return () => {
    try {
      made ??= { value: make() }
    } catch (error) {
      made = { error }
    }
    if ('error' in made) throw made.error
    return made.value
  }
}

/** The connection is worked out on first use: many tasks need none, and its settings may be undefined for them. */
export function prepareCall(site: TaskSite, given: Scope, item: LoopItem | undefined): Call {
  const { stage, step, frame, heading, host } = site
  const mayBeOmitted = MIRRORED_KEYWORDS.some((name) => frame.keywords[name] instanceof Template)
  const inForce = mayBeOmitted ? withKeywordsInForce(given) : given
  const delegate = delegateOf(site, inForce)
  const scope = delegate === undefined ? inForce : withDelegatedVariables(site, delegate, inForce)
  const { run } = stage
  const { options } = run
  const { module, written, args } = moduleAndArguments(site, scope)
  const checkMode = booleanKeyword('check_mode', frame.keywords.check_mode, scope)
  const check = options.planning || (checkMode ?? options.check)
  const diff = booleanKeyword('diff', frame.keywords.diff, scope) ?? options.diff
  const quiet = () => booleanKeyword('no_log', frame.keywords.no_log, scope)
  const target = once(() =>
    delegate === undefined
      ? targetOf(stage, frame, host, given)
      : delegateTarget(site, delegate, item?.variables ?? NO_VARIABLES),
  )
  const connection = once(() => connectionTo(run, target()))
  const environment = once(() => resolveEnvironment(module, frame, scope))
  // A lookup can wait only here, and not once the module runs.
  if (module.needsHost === 'shell' || module.needsHost === 'connection') tryAhead(target)
  if (module.needsHost === 'shell' || module.defaultsGroup === 'aws') tryAhead(environment)
  const invocation = {}
  // On the controller a look costs little, and muster's own files would be in play.
  const looksAhead = once(
    () => usesLooks(module) && mayLookAhead(stage, step, frame) && connection().settings.transport !== 'local',
  )
  const context = (signal: AbortSignal): TaskContext => ({
    host,
    name: heading.name,
    at: step.at,
    item: item?.value,
    invocation,
    written,
    waitsForFirstLogin: options.waitsForFirstLogin,
    planning: options.planning,
    check,
    dryRun: checkMode === true,
    diff,
    verbosity: options.verbosity,
    signal,
    get connection() {
      return connection()
    },
    get delegated() {
      return delegate === undefined ? undefined : { from: connectionTo(run, targetOf(stage, frame, host, given)) }
    },
    get become() {
      return target().become
    },
    get environment() {
      return environment()
    },
    get looks() {
      return looksAhead() ? stage.ahead.looksFor(site, item?.index ?? 0, this) : undefined
    },
    shell: {
      async run(script, own = {}) {
        const shell = shellOf(site, connection(), target())
        const all = {
          ...own,
          environment: own.environment ? new Map([...environment(), ...own.environment]) : environment(),
          signal: own.signal ?? signal,
        }
        // A `no_log` that cannot be worked out before the command has run may yet prove true.
        if (!own.followed || !options.followsOutput || !holdsSurely(() => !quiet())) return shell.run(script, all)
        return runFollowed(shell, script, { ...all, progress: true }, (stream, text) => {
          // A script's own word to its module starts with a NUL.
          if (!text.startsWith('\0')) run.emit({ type: 'task-output', task: heading, host, stream, text })
        })
      },
    },
    scope,
    files: run.files,
    jobs: run.jobs,
    inventory: run.inventory,
    cloud: run.cloud,
    instances: run.cloud.instances,
    dialer: run.dialer,
    prompter: run.prompter,
    warn: (message, hint) => quiet() || run.warn({ severity: 'warning', message, hint, at: step.at }),
    waiting: (message) => quiet() || run.emit({ type: 'task-waiting', task: heading, host, message }),
  })
  const isAccountedFor = () => module.computesOnly === true || holdsSurely(looksAhead)
  return { module, args, scope, delegate, check, diff, isAccountedFor, context }
}

function holdsSurely(test: () => boolean): boolean {
  let holds = false
  tryAhead(() => {
    holds = test()
  })
  return holds
}

/** An error comes again when the value is needed. */
function tryAhead(work: () => unknown): void {
  try {
    work()
  } catch (error) {
    if (!(error instanceof MusterError)) throw error
  }
}

function delegateOf({ frame, step }: TaskSite, scope: Scope): string | undefined {
  const delegate = textKeyword(frame.keywords.delegate_to, scope)
  if (delegate !== '') return delegate
  throw new MusterError('delegate_to is empty', {
    at: step.at,
    hint: 'Name a host, or give omit to run on the host itself.',
  })
}

function connectionTo(run: Run, { settings }: TaskTarget): Connection {
  for (let hop = settings.transport === 'local' ? undefined : settings; hop; hop = hop.jump) {
    if (run.cloud.instances.at(hop.address)?.planned) throw new CannotAsk(`${hop.host} is not running yet`)
  }
  return run.connections.get(settings)
}

function shellOf({ shells }: TaskSite, connection: Connection, { become }: TaskTarget): Shell {
  const byUser = shells.get(connection) ?? new Map<string, Shell>()
  const key = JSON.stringify(become ?? null)
  const shell = byUser.get(key) ?? connection.shell(become)
  shells.set(connection, byUser.set(key, shell))
  return shell
}
