import { MusterError } from '../core/errors.ts'

/** The instances that this run launched or that its stack owns, as the layers below see them. */
export interface KnownInstances {
  /** Finds an instance by any of its addresses or DNS names. */
  at(address: string): KnownInstance | undefined
  /** By the instance's id. */
  readonly growths: ReadonlyMap<string, Growth>
}

/** Volumes that were enlarged, and whose partitions and file systems have to follow. */
export interface Growth {
  readonly volumes: readonly { readonly id: string; readonly device: string; readonly gibibytes: number }[]
  isDone: boolean
}

export interface KnownInstance {
  readonly id: string
  /** It exists only in a plan: its addresses are placeholders, and nothing may connect to them. */
  readonly planned?: boolean
  /** It may still be booting, so the first login waits for it and retries a refused key. */
  readonly fresh: boolean
  /** This run has logged in to it. */
  readonly loggedIn: boolean
  /** The host key pinned at the first login, as `type base64`. */
  hostKey(): string | undefined
  /** Where that key is kept, if it outlasts the run. */
  readonly hostKeyFile?: string | undefined
  pinHostKey(key: string): void
  /** Of the key that another machine's first login saw. It counts where no key is pinned. */
  readonly sharedFingerprint?: string | undefined
  /** Others have launched it or logged in to it, and this machine never has. A key that it refuses will not work later. */
  readonly knowsOnlyOthers?: boolean
  /** Under `plan`, which needs no key: a login is tried once, and done without if it fails. */
  noteNoLogin?(host: string): void
  /** Rejects if a connection is sure to fail. `direct` is where this machine itself would connect to. */
  requireWayIn?(direct: Endpoint | undefined): Promise<void>
  /** Its user data has to succeed, and no run has seen that yet. */
  readonly bootMustSucceed?: boolean
  /** The key that it was launched with, where the file now names another. */
  readonly formerKeyFile?: string | undefined
  /** Resolves, with the error to fail by, once EC2 says that it was terminated or stopped. */
  whenEnded?(signal: AbortSignal): Promise<Error>
  /** Asked each time that a direct connection gets no answer at all. */
  whyOutOfReach?(silence: Omit<Silence, 'milliseconds'>): Promise<OutOfReach | undefined>
  /** Shows the user the last lines of its console, if they can be had. */
  showConsole?(): Promise<void>
  /** Its first boot went wrong, which the summary must say again. */
  noteBootTrouble?(what: string, host: string): void
  /** Remembers how the login went, for the table of hosts and for `muster ssh`. */
  noteLogin(login: Login): void
}

/** Under `plan`, the host is yet to be launched, or does not let this machine in. */
export class CannotAsk extends MusterError {}

export interface Endpoint {
  readonly hostname: string
  readonly port: number
}

export interface Silence {
  readonly address: string
  /** The controller has no route for the address, not even a default one. */
  readonly isUnroutable: boolean
  /** Since the first attempt that got no answer. */
  readonly milliseconds: number
}

export interface OutOfReach {
  readonly message: string
  readonly hint: string
  /** Otherwise the instance may yet prove to have been booting. */
  readonly isCertain: boolean
}

/** How a host is reached. Holds no secret. */
export interface Login {
  /** The name in the inventory. */
  readonly host: string
  readonly address: string
  readonly port?: number | undefined
  readonly user?: string | undefined
  readonly keyFile?: string | undefined
  /** Arguments as for the `ssh` program. */
  readonly sshArguments: readonly string[]
  /** The inventory's name for its jump host. */
  readonly via?: string | undefined
}
