import type { Readable, Writable } from 'node:stream'
import { MusterError, Unreachable } from '../core/errors.ts'

/** An open way to a host, on which programs can be started. */
export interface Link {
  /** How many shells may be open on it at once. */
  readonly capacity: number
  readonly alive: boolean
  /** The command is read by the login shell, which may not be a POSIX one. */
  open(command: string, options?: { terminal?: boolean }): Promise<Channel>
  close(): Promise<void>
}

/** A stock sshd allows ten channels. Two stay free, for stopping commands. */
export const SHELLS_PER_LINK = 8

/** One running program. */
export interface Channel {
  readonly stdin: Writable
  readonly stdout: Readable
  readonly stderr: Readable
  /** Resolves when the program has ended: with an error if that was because the link failed. */
  readonly ended: Promise<Unreachable | undefined>
  close(): void
}

/** The host allows no more channels on this link (sshd's MaxSessions). */
export class ChannelRefused extends MusterError {}

/** How far an attempt to log in got. */
export type Stage = 'set-up' | 'no route' | 'refused' | 'banner' | 'host key' | 'login' | 'cloud-init'

export class LoginFailure extends Unreachable {
  readonly stage: Stage

  constructor(stage: Stage, message: string, hint?: string) {
    super(message, { hint })
    this.stage = stage
  }
}

/** A mistake on this side, which no waiting will mend. */
export const badSetUp = (message: string, hint?: string): LoginFailure => new LoginFailure('set-up', message, hint)

/** sshd's own LoginGraceTime: enough for a person to answer a question. */
export const LOGIN_SECONDS = 120

/** How long output may still arrive after a program has ended. */
export const LAST_OUTPUT_MS = 200
