// What a project's own modules, filters, tests and lookups can use. All of it keeps working in later releases.

/** What muster hands over. A `bigint` is an integer beyond the safe ones. */
export type Data = null | boolean | number | bigint | string | Data[] | { [key: string]: Data }

/** Keys for a task's result, which `register` stores. */
export type Fields = Readonly<Record<string, unknown>>

declare const script: unique symbol
declare const value: unique symbol

/** POSIX shell code, made by `sh`. */
export interface Script {
  readonly [script]: true
}

/** Text and numbers become one quoted word each, a list becomes several, and `undefined` or `false` becomes nothing. */
export type Word = string | number | Script | undefined | false | readonly Word[]

/** Shell code in which every value is quoted. Backslashes reach the shell as written, except that `\${` gives `${`. */
export function sh(code: TemplateStringsArray, ...words: Word[]): Script

/** A path as one word, in which the host expands a leading `~` and any `$VAR` that is set there. */
export function hostPath(path: string): Script

/** One declaration gives a parameter's type, its validation and its documentation. */
export interface Param<T> {
  readonly [value]: T
  required(): Param<Exclude<T, undefined>>
  default(value: Exclude<T, undefined>): Param<Exclude<T, undefined>>
  aliases(...aliases: string[]): Param<T>
  /** Its value is masked in all output. */
  secret(): Param<T>
  describe(description: string): Param<T>
}

export function text(): Param<string | undefined>
/** Give it to the host through `hostPath`. */
export function path(): Param<string | undefined>
export function boolean(): Param<boolean | undefined>
export function integer(): Param<number | undefined>
export function number(): Param<number | undefined>
export function oneOf<const Choice extends string>(...choices: Choice[]): Param<Choice | undefined>
/** One value stands for a list of one, and text is split at its commas. */
export function listOf<T>(item: Param<T>): Param<Exclude<T, undefined>[] | undefined>
export function dictionary(): Param<{ [key: string]: Data } | undefined>

export type Params = Readonly<Record<string, Param<unknown>>>
export type Arguments<P extends Params> = { readonly [Name in keyof P]: P[Name][typeof value] }

export interface RunOptions {
  /** It is never on a command line, so this is the way for a secret. */
  readonly stdin?: string | undefined
}

/** The task's host, with its `become` and `environment`. */
export interface Host {
  /** `inventory_hostname`. */
  readonly name: string
  /** Resolves with any exit status. */
  run(script: Script, options?: RunOptions): Promise<{ status: number; stdout: string; stderr: string }>
  /** The script's stdout. Any status but 0 fails the task. */
  output(script: Script, options?: RunOptions): Promise<string>
  warn(message: string): void
}

/** A script, or a step with more to it. What a step returns is added to the result. */
export type Change = Script | ((host: Host) => Promise<Fields | undefined> | Promise<void>)

export interface Decision {
  /** Applied in order, except in check mode and in a plan. The task has changed if there are any. */
  readonly changes: readonly Change[]
  readonly fields?: Fields
  /** Shown under `--diff`. */
  readonly differences?: readonly { readonly path?: string; readonly before: string; readonly after: string }[]
}

export interface HostModule<P extends Params, Found> {
  readonly summary: string
  /** Paragraphs for `muster doc`. */
  readonly notes?: readonly string[]
  readonly params: P
  /** Reads the host's state, and changes nothing. */
  observe(host: Host, args: Arguments<P>): Promise<Found> | Found
  /** From what is wanted and what was found, to what must change. It may be called more than once. */
  decide(args: Arguments<P>, found: Found): Decision | readonly Change[]
}

/** The default export of `library/NAME.ts`. */
export function hostModule<P extends Params, Found>(definition: HostModule<P, Found>): HostModule<P, Found>
// biome-ignore lint/complexity/noUselessEmptyExport: without it, a file of declarations exports the two symbols too.
export {}
