import type { Readable, Writable } from 'node:stream'
import type { Login } from './known-instances.ts'
import type { Script } from './script.ts'

export interface ConnectionSettings extends Login {
  /** `openssh` forces the system's `ssh` program; `ssh` falls back to it only for what ssh2 cannot do. */
  readonly transport: 'ssh' | 'openssh' | 'local'
  readonly password?: string | undefined
  /** The login to the host that `via` names. It takes the place of any ProxyJump or ProxyCommand. */
  readonly jump?: ConnectionSettings | undefined
  readonly timeoutSeconds: number
  readonly hostKeyChecking: boolean
  /** Where a local shell starts. */
  readonly localFolder: string
}

export interface Become {
  readonly method: string
  readonly user: string
  readonly password?: string | undefined
  readonly executable?: string | undefined
  readonly flags?: string | undefined
}

export interface Completed {
  readonly status: number
  readonly stdout: Buffer
  readonly stderr: Buffer
}

export interface RunOptions {
  /**
   * Any bytes, of any size. Without it the script reads from /dev/null. It is never on a command line.
   * If a stream fails, or the link does, the script is stopped before it sees an end of input.
   */
  readonly stdin?: Buffer | string | Readable | undefined
  /** Takes stdout as it comes, in bounded memory; `Completed.stdout` is then empty. */
  readonly stdout?: Writable | undefined
  /** stdout is a file's content, of which more is kept than of other output. */
  readonly readsFile?: boolean | undefined
  /** Hears both streams as they come, and takes nothing from them. */
  readonly listener?: ((stream: 'stdout' | 'stderr', bytes: Buffer) => void) | undefined
  /** What it prints is meant for people, so a task shows it while it runs. */
  readonly followed?: boolean | undefined
  /** Exported for this script alone, and never on a command line. */
  readonly environment?: ReadonlyMap<string, string> | undefined
  /**
   * The script starts programs that muster does not control, which may leave children behind that hold its output.
   * Without this, a script costs less, but must leave nothing running.
   */
  readonly foreign?: boolean | undefined
  /** A part of a foreign script that may be tried first, at less cost. If it fails, its status and output are the answer. */
  readonly precondition?: Script | undefined
  /** Kills the script and its children, and rejects with the signal's reason. */
  readonly signal?: AbortSignal | undefined
}

/** A POSIX shell on a host, as one user. It connects on first use, and again after the link was lost. */
export interface Shell {
  /**
   * Runs a script in a subshell, in one round trip. Calls made without waiting run in order,
   * and are sent together if they share a signal.
   * Resolves with any exit status; rejects with `Unreachable` only when the link fails.
   */
  run(script: Script, options?: RunOptions): Promise<Completed>
}

export interface ReadinessOptions {
  readonly timeoutSeconds: number
  readonly connectTimeoutSeconds?: number | undefined
  /** The longest pause between attempts. */
  readonly sleepSeconds?: number | undefined
  readonly signal: AbortSignal
  readonly onProgress?: ((message: string) => void) | undefined
}

export interface Connection {
  readonly settings: ConnectionSettings
  /** Cheap. Each `Shell` keeps its own calls in order, and does not wait for another's. */
  shell(become?: Become): Shell
  /** Resolves once a command has run after login. On time-out, rejects with `Unreachable` saying how far it got. */
  waitUntilReady(options: ReadinessOptions): Promise<void>
  /** Closes the link and its shells; the next command opens them again. */
  reset(): Promise<void>
  /**
   * Makes the next command start a new shell, which sees changed users and groups.
   * Resolves once the idle shells have ended, so that none is left to keep its user busy.
   */
  reopenShells(): Promise<void>
}

export interface Connections {
  /** The same settings give the same connection. Nothing is opened yet. */
  get(settings: ConnectionSettings): Connection
  close(): Promise<void>
}
