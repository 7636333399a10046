import type { Cloud } from '../aws/cloud.ts'
import type { Config } from '../config/config.ts'
import type { Connections } from '../connection/connection.ts'
import type { Dialer } from '../core/dialer.ts'
import type { Problem } from '../core/errors.ts'
import type { CustomStats, Emit, Outcome } from '../core/events.ts'
import type { Prompter } from '../core/prompt.ts'
import type { Value, Variables } from '../core/value.ts'
import type { Inventory } from '../inventory/inventory.ts'
import type { Jobs } from '../modules/control/jobs.ts'
import type { Registry } from '../modules/registry.ts'
import type { Module } from '../modules/sdk/module.ts'
import type { Loader } from '../playbook/loader.ts'
import type { Include, Play, Playbook, Prompt, Task } from '../playbook/model.ts'
import type { Files } from '../yaml/files.ts'
import type { TagChoice } from './plays/tags.ts'
import type { HostRecords } from './variables/host-records.ts'

/** What the command line says about a run, with ansible.cfg's defaults filled in. */
export interface RunOptions extends TagChoice {
  /** Nothing may change, whatever a task's `check_mode` says. A failure that follows a skipped task is only a doubt. */
  readonly planning: boolean
  /** A play for a name that is no host or group ends the run. Otherwise it is a warning. */
  readonly unknownHostsFail: boolean
  /** Plays on localhost run whatever `limit` and `onlyHosts` say. */
  readonly limitSparesLocalhost: boolean
  /** Waiting for port 22 of an instance that nobody has logged in to waits for a login. */
  readonly waitsForFirstLogin: boolean
  readonly check: boolean
  readonly diff: boolean
  readonly verbosity: number
  readonly forks: number | undefined
  readonly limit: { readonly text: string; readonly terms: readonly string[] } | undefined
  /** Narrows the run further, as `--retry-failed` does. */
  readonly onlyHosts: ReadonlySet<string> | undefined
  readonly startAtTask: string | undefined
  readonly forceHandlers: boolean
  /** Connection settings by the name of their keyword or variable. Keywords and variables win over them. */
  readonly connectionDefaults: Variables
  readonly systemSsh: boolean
  /** A host may be looked at before a task's turn. */
  readonly looksAhead: boolean
  /** Something shows the output of commands as it comes. */
  readonly followsOutput?: boolean
  /** Whether `--tolerate-unreachable` covers so many lost hosts out of so many. */
  tolerates(lost: number, outOf: number): boolean
}

export interface RunRequest {
  readonly playbooks: readonly Playbook[]
  /** Asked as each play's turn comes. One that is needless leaves no trace. */
  readonly isNeedless?: ((play: Play) => boolean) | undefined
  readonly options: RunOptions
  readonly config: Config
  readonly extraVars: Variables
  readonly inventory: Inventory
  readonly inventorySources: readonly string[]
  readonly registry: Registry
  readonly loader: Loader
  readonly files: Files
  readonly connections: Connections
  readonly dialer: Dialer
  readonly cloud: Cloud
  readonly prompter: Prompter
  readonly emit: Emit
  readonly signal: AbortSignal
  /** Stands in for a module that muster lacks, under `--with-ansible`. */
  readonly fallback: ((name: string, roleFolders: readonly string[]) => Module) | undefined
  /** Where this run repeats an earlier one of the same command, what it takes over. */
  readonly sequel?: Sequel | undefined
}

export interface Sequel {
  readonly tasksStarted: number
  /** Nobody is asked a play's `vars_prompt` twice. */
  readonly answers: Map<Prompt, Value>
}

/** A request and all that its plays have learnt so far. */
export interface Run extends RunRequest {
  readonly hosts: HostRecords
  readonly jobs: Jobs
  readonly stats: CustomStats
  /** Variables that ansible.cfg gives. */
  readonly configured: Variables
  /** Every host that a play was for. */
  readonly targeted: Set<string>
  /** For each registered name, how its task last ended on each host. */
  readonly registered: Map<string, { readonly task: Task | Include; readonly outcomes: Map<string, Outcome> }>
  readonly skipped: Set<Task | Include>
  /** Steps of the plays so far that no host has reached. */
  readonly unreached: Set<Task | Include>
  /** The name given to `--start-at-task`, until that task is reached. */
  seeking: string | undefined
  /** False once anything has ended early or could not be worked out. */
  whole: boolean
  tasksStarted: number
  readonly answers: Sequel['answers']
  /** Emits each distinct problem once. */
  warn(problem: Problem): void
}
