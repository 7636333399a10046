import { type Cloud, createCloud } from '../aws/cloud.ts'
import type { Emit } from '../core/events.ts'
import type { SandboxPlace } from './state/state-folder.ts'

/** What a command gives to the work on a stack. */
export interface CommandContext {
  readonly emit: Emit
  readonly signal: AbortSignal
  readonly sandbox?: SandboxPlace | undefined
}

/** A way to AWS that works for no stack in particular. */
export const plainCloud = ({ emit, signal, sandbox }: CommandContext, readOnly: boolean): Cloud =>
  createCloud({ emit, signal, readOnly, sandboxEndpoint: sandbox?.endpoint })
