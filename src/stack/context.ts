import { type Cloud, createCloud } from '../aws/cloud.ts'
import type { Emit } from '../core/events.ts'
import type { Prompter } from '../core/prompt.ts'
import type { SandboxPlace } from './state/state-folder.ts'

/** What a command gives to the work on a stack. */
export interface CommandContext {
  readonly emit: Emit
  readonly signal: AbortSignal
  readonly prompter: Prompter
  readonly sandbox?: SandboxPlace | undefined
}

/** A way to AWS that works for no stack in particular. */
export const plainCloud = ({ emit, signal, prompter, sandbox }: CommandContext, readOnly: boolean): Cloud =>
  createCloud({ emit, signal, prompter, readOnly, sandboxEndpoint: sandbox?.endpoint })
