import { randomInt } from 'node:crypto'
import type { Completed } from '../../connection/connection.ts'
import type { ModuleResult } from '../sdk/module.ts'

export const newJobId = (): string => `j${randomInt(1e11, 1e12)}.${process.pid}`

/** An `async` task that this run started. */
export type Job =
  /** A command left running on its host. Its module is waiting to be told how it ended. */
  | { readonly kind: 'detached'; interpret(completed: Completed): Promise<ModuleResult> }
  /** Any other module takes several steps, which muster carries out from here. */
  | { readonly kind: 'carried'; readonly done: Promise<ModuleResult>; result?: ModuleResult }

export type Jobs = Map<string, Job>
