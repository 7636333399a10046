import type { Cloud } from '../../aws/cloud.ts'
import type { ResourceKind } from '../../aws/resource-kind.ts'
import type { Become, Connection, Shell } from '../../connection/connection.ts'
import type { KnownInstances } from '../../connection/known-instances.ts'
import type { Dialer } from '../../core/dialer.ts'
import { entryOf } from '../../core/entry-of.ts'
import type { MusterError, Position } from '../../core/errors.ts'
import type { Difference } from '../../core/events.ts'
import type { Prompter } from '../../core/prompt.ts'
import type { Dict, Fields, Raw, RawDict, Value, Variables } from '../../core/value.ts'
import type { Inventory } from '../../inventory/inventory.ts'
import type { Scope, Surroundings } from '../../jinja/scope.ts'
import type { Files } from '../../yaml/files.ts'
import type { Jobs } from '../control/jobs.ts'
import type { Look, Looks } from './looks.ts'
import type { Arguments, Params } from './params.ts'
import { readArguments } from './read-arguments.ts'

/** What a module hands back. To fail, it may also throw a `MusterError` or a `TaskFailure`. */
export interface ModuleResult {
  /** The keys that `register` stores: `changed`, `failed`, `skipped`, `msg`, `ansible_facts` and the module's own. */
  readonly fields: Fields
  readonly differences?: readonly Difference[] | undefined
  /** Variables to set on the host: as `set_fact` does, or below those as `include_vars` does. */
  readonly sets?:
    | { readonly layer: 'set_fact' | 'include_vars'; readonly variables: Variables; readonly alsoFacts?: boolean }
    | undefined
}

/** What a lookup can reach while plays run. */
export interface RunSurroundings extends Surroundings {
  readonly cloud: Cloud
}

/** One task, on one host, for one loop item. */
export interface TaskContext {
  /** `inventory_hostname`. */
  readonly host: string
  readonly name: string
  readonly at: Position
  /** The loop item, in a loop. */
  readonly item: Value | undefined
  /** The same object each time that `until` repeats this call, and another for any other call. */
  readonly invocation: object
  /** The arguments before templating. */
  readonly written: RawDict
  /** Under `plan`. `check` is then always true. */
  readonly planning: boolean
  /** Waiting for port 22 of an instance that nobody has logged in to waits for a login. */
  readonly waitsForFirstLogin: boolean
  readonly check: boolean
  /** It has `check_mode: true` of its own, so what it foresees would not happen in a real run either. */
  readonly dryRun: boolean
  readonly diff: boolean
  readonly verbosity: number
  /** Aborts on an interrupt and on the task's `timeout`. */
  readonly signal: AbortSignal
  /** To the host that the task runs on, after `delegate_to`. */
  readonly connection: Connection
  /** Under `delegate_to`, the way to the host that the task is for. */
  readonly delegated: { readonly from: Connection } | undefined
  readonly become: Become | undefined
  /** The task's `environment`. */
  readonly environment: ReadonlyMap<string, string>
  /** On `connection`, with `become`, `environment` and `signal` applied. */
  readonly shell: Shell
  /** Where the call may use looks that were taken before its turn. */
  readonly looks: Looks | undefined
  /** The task's variables. `scope.surroundings` finds and reads the controller's files. */
  readonly scope: Scope
  readonly files: Files
  readonly jobs: Jobs
  readonly inventory: Inventory
  readonly cloud: Cloud
  readonly instances: KnownInstances
  readonly dialer: Dialer
  readonly prompter: Prompter
  /** Shown once for each text and task. */
  warn(message: string, hint?: string): void
  /** Says what a slow task is waiting for. */
  waiting(message: string): void
}

/** What can be known of a call before its turn. */
export interface ComingCall extends Pick<TaskContext, 'host' | 'check' | 'diff' | 'signal' | 'scope'> {
  /** Works one argument out. It throws if that cannot be done yet. */
  argument(name: string): Value | undefined
}

/** The second half of a module's work, once it has looked at the host. */
export type Observed = () => Promise<ModuleResult>

/** What a module does to the inventory or to variables, which later tasks may depend on. */
export type Effect =
  /** It takes `name` and `groups`, and its other arguments are the host's variables. */
  | 'adds-hosts'
  | 'adds-groups'
  /** Its arguments are the variables. */
  | 'sets-variables'
  /** From the file that `file` names. */
  | 'includes-variables'
  /** Facts under any name. */
  | 'sets-facts'
  /** The `ansible_*` facts, which the play's `environment` may need and so cannot have yet. */
  | 'gathers-facts'

export interface About<P extends Params = Params> {
  readonly name: string
  /** Other names, old ones included. */
  readonly aliases?: readonly string[]
  /** The collections that may stand before the name. `ansible.builtin` by default. */
  readonly collections?: readonly string[]
  readonly summary: string
  /** For the reference: limits, and how the module differs from Ansible's. */
  readonly notes?: readonly string[]
  /** Whether a task asks for a part of Ansible's module that muster lacks, other than a refused parameter. `--with-ansible` then runs it. */
  readonly isBeyond?: (args: RawDict) => boolean
  /** No test runs it against the real program that it drives. */
  readonly testedOnDecisionsOnly?: boolean
  readonly params: P
  /** The parameter that takes free-form text, such as a command line. */
  readonly freeForm?: string
  /** It takes any other key too, as `set_fact` does. */
  readonly openEnded?: boolean
  /** These parameters hold bare expressions. They are left out of the arguments, and read from `task.written`. */
  readonly expressions?: Readonly<Record<string, 'condition' | 'may-be-undefined'>>
  /** The parameter that names a template file on the controller. */
  readonly templateParam?: string
  /** What it needs of its host: a shell, only the connection, or a shell for some arguments. Nothing by default. */
  readonly needsHost?: 'shell' | 'connection' | 'sometimes'
  readonly effect?: Effect
  /** The kinds of AWS resource that it can create. While such a task has not run, none of them is an orphan. */
  readonly manages?: readonly ResourceKind[]
  /** It sends the host exactly one script, which `async` can leave running there. */
  readonly detachable?: boolean
  /** It runs once for all hosts of a batch, as `add_host` does. */
  readonly oncePerBatch?: boolean
  /** Which `group/NAME` of `module_defaults` applies to it. */
  readonly defaultsGroup?: string
  /** Whatever it reports, it changes nothing on its host, so a plan does not list it there. */
  readonly leavesHostAlone?: boolean
  /** It only works out values: it reaches no machine, and waits for nothing. */
  readonly computesOnly?: boolean
  /** It sends one script at once, which leaves nothing running, so the next calls' looks may travel behind it. */
  readonly leadsLooks?: boolean
  /** It launches instances, and takes `name`, `tags`, `count` and `state` as `ec2_instance` does. */
  readonly launchesInstances?: boolean
  /** It can send traffic to an instance, which in a roll may not be configured yet. */
  readonly movesTraffic?: boolean
  /** Its result is printed at any verbosity. */
  readonly shown?: boolean
}

export interface Module extends About {
  /** Why a project's own module could not be loaded. */
  readonly fault?: MusterError
  run(args: Dict, task: TaskContext): Promise<ModuleResult>
  /** Looks without changing anything. A loop sends these together, and discards the rest at the first change. */
  readonly observe?: ((args: Dict, task: TaskContext) => Promise<Observed>) | undefined
  /** The looks that a call will take. Where it cannot tell, no look is taken past the call. */
  readonly foresee?: ((call: ComingCall) => readonly Look[] | undefined) | undefined
  /**
   * Lets loop items run at the same time. It names the resource that an item works on, and items with the same name
   * go one by one; so do all of them if any gives `undefined`. `run` is called in item order.
   */
  readonly overlap?: (args: Dict, task: TaskContext) => string | undefined
}

/** Whether it has a part in looking ahead. If so, it says for itself what it has changed. */
export const usesLooks = ({ foresee, leadsLooks }: Module): boolean => foresee !== undefined || leadsLooks === true

interface Definition<P extends Params> extends About<P> {
  run(args: Arguments<P>, task: TaskContext): Promise<ModuleResult> | ModuleResult
  overlap?(args: Arguments<P>, task: TaskContext): string | undefined
}

/** A module that runs on the controller, and heeds check mode itself. One that works on a host is a `hostModule`. */
export function defineModule<P extends Params>({ run, overlap, ...about }: Definition<P>): Module {
  return {
    ...about,
    run: async (args, task) => run(readArguments(about.params, args), task),
    overlap: overlap && ((args, task) => overlap(readArguments(about.params, args), task)),
  }
}

/** How a parameter's bare expression is read, if it holds one. */
export const expressionKind = ({ expressions = {} }: About, parameter: Raw) =>
  typeof parameter === 'string' ? entryOf(expressions, parameter) : undefined
