import type { Position } from '../core/errors.ts'
import type { Condition, Raw, RawDict, Variables } from '../core/value.ts'

export interface Playbook {
  readonly file: string
  /** Imported playbooks are spliced in, with their `vars`, `when` and `tags` handed down to each play. */
  readonly plays: readonly Play[]
}

/** Keywords that pass from a play, role or block to its tasks, the innermost winning. */
export interface Keywords {
  readonly any_errors_fatal?: Raw
  readonly become?: Raw
  readonly become_exe?: Raw
  readonly become_flags?: Raw
  readonly become_method?: Raw
  readonly become_user?: Raw
  readonly check_mode?: Raw
  readonly connection?: Raw
  readonly delegate_facts?: Raw
  readonly delegate_to?: Raw
  readonly diff?: Raw
  readonly ignore_errors?: Raw
  readonly ignore_unreachable?: Raw
  readonly no_log?: Raw
  readonly notify?: Raw
  readonly port?: Raw
  readonly remote_user?: Raw
  readonly run_once?: Raw
  readonly throttle?: Raw
  readonly timeout?: Raw
}

/** What a play or step says for itself. The engine works out inheritance. */
export interface Settings {
  readonly at: Position
  readonly name?: Raw
  readonly keywords: Keywords
  readonly keywordPositions?: ReadonlyMap<string, Position>
  readonly vars: Variables
  readonly when: readonly Condition[]
  /** Each is a name, or a template that gives a name or a list. */
  readonly tags: readonly Raw[]
  /** Each gives a dictionary; later ones win. */
  readonly environment: readonly Raw[]
  /** By the module's own name, or by `group/aws`. */
  readonly moduleDefaults: ReadonlyMap<string, Raw>
}

export interface Play extends Settings {
  /** The folder of the file that holds the play: `playbook_dir`. */
  readonly folder: string
  readonly hosts: Raw
  readonly gatherFacts?: Raw
  /** `gather_subset`, `gather_timeout` and `fact_path`, as arguments for `setup`. */
  readonly gatherArguments: RawDict
  readonly serial?: Raw
  readonly strategy?: Raw
  readonly order?: Raw
  readonly maxFailPercentage?: Raw
  readonly forceHandlers?: Raw
  /** Each is a file, or a list of which the first that exists is read. */
  readonly varsFiles: readonly Raw[]
  readonly prompts: readonly Prompt[]
  readonly preTasks: readonly Step[]
  readonly roles: readonly RoleUse[]
  readonly tasks: readonly Step[]
  readonly postTasks: readonly Step[]
  readonly handlers: readonly Step[]
}

export interface Prompt {
  readonly at: Position
  readonly name: string
  readonly prompt?: Raw
  readonly default?: Raw
  readonly hidden: boolean
  readonly confirm: boolean
  readonly encrypt?: string
  readonly salt?: string
  readonly saltSize?: number
}

export type Step = Task | Block | RoleUse | Include | Meta

export interface Loop {
  readonly at: Position
  /** The lookup of `with_NAME`; none for `loop`. */
  readonly lookup?: string
  readonly lookupAt?: Position
  readonly source: Raw
  /** `source` is a bare word or path, which old playbooks meant as a variable: tried as one if it is defined. */
  readonly bareVariable?: { readonly name: string; readonly expression: string }
  readonly variable?: Raw
  readonly indexVariable?: Raw
  readonly label?: Raw
  readonly pause?: Raw
  readonly extended?: Raw
  readonly extendedAllItems?: Raw
  readonly breakWhen: readonly Condition[]
}

/** The key under which a module's free-form text, such as a command line, stands among its arguments. */
export const FREE_FORM = '_raw_params'

export interface Action {
  /** As written, perhaps with a collection in front. A template only in `action: "{{ name }} ..."`. */
  readonly module: Raw
  readonly at: Position
  /** From every form: a map, `key=value` text, `args:`. */
  readonly args: RawDict
  /** Templates that each give a dictionary of arguments, as in `args: "{{ options }}"`. `args` wins over them. */
  readonly argumentTemplates: readonly Raw[]
  readonly argumentPositions: ReadonlyMap<string, Position>
}

export interface Task extends Settings {
  readonly kind: 'task'
  readonly action: Action
  readonly loop?: Loop
  readonly register?: string
  readonly until: readonly Condition[]
  readonly retries?: Raw
  readonly delay?: Raw
  readonly changedWhen: readonly Condition[]
  readonly failedWhen: readonly Condition[]
  readonly async?: Raw
  readonly poll?: Raw
  readonly listen: readonly string[]
}

/** A block. `import_tasks` is one too, with the file's tasks as its body. */
export interface Block extends Settings {
  readonly kind: 'block'
  /** The variables of an old `include:`, which rank as those of `include_tasks` do. They are in `vars` too. */
  readonly parameters?: Variables
  readonly body: readonly Step[]
  readonly rescue: readonly Step[]
  readonly always: readonly Step[]
}

/** An entry of `roles:`, a dependency of a role, or `import_role`. */
export interface RoleUse extends Settings {
  readonly kind: 'role'
  readonly role: Role
  /** Keys beside `role:` that are not keywords. */
  readonly parameters: Variables
  readonly allowDuplicates: boolean
  /** Its defaults and variables are visible to the rest of the play. */
  readonly public: boolean
}

export interface Role {
  readonly name: string
  readonly folder: string
  /** Equal for two loads of the same folder with the same `tasks_from` and the like. */
  readonly identity: string
  readonly defaults: Variables
  readonly vars: Variables
  readonly dependencies: readonly RoleUse[]
  /** `allow_duplicates` in its meta file. */
  readonly allowDuplicates: boolean
  readonly tasks: readonly Step[]
  readonly handlers: readonly Step[]
}

/** A role after all the roles that it depends on. */
export const withDependencies = (role: Role): Role[] => [
  ...role.dependencies.flatMap((use) => withDependencies(use.role)),
  role,
]

/** `include_tasks` or `include_role`: loaded when it is reached. */
export interface Include extends Settings {
  readonly kind: 'include'
  readonly what: 'tasks' | 'role'
  /** `file` for tasks; `name`, `tasks_from`, `public` and so on for a role. */
  readonly args: RawDict
  /** Where the file or role is named. */
  readonly targetAt: Position
  /** What the included tasks inherit: `apply:`, or for the old `include:` its own keywords and tags. */
  readonly apply?: Settings
  readonly loop?: Loop
  readonly register?: string
  readonly listen: readonly string[]
  readonly origin: Origin
}

/** Where a step stands, which decides where the files that it names are looked for. */
export interface Origin {
  readonly file: string
  readonly playFolder: string
  readonly roleFolder?: string
  /** The play's `collections`, in which a role's short name is looked for. */
  readonly collections?: readonly string[]
  readonly inHandlers: boolean
  /** The variables that a static import's name can use, weakest first. Each layer is read only if one does. */
  readonly known: readonly (() => Variables)[]
}

export const META_ACTIONS = [
  'clear_facts',
  'clear_host_errors',
  'end_batch',
  'end_host',
  'end_play',
  'end_role',
  'flush_handlers',
  'noop',
  'refresh_inventory',
  'reset_connection',
] as const

export interface Meta extends Settings {
  readonly kind: 'meta'
  readonly action: (typeof META_ACTIONS)[number]
  readonly listen: readonly string[]
}
