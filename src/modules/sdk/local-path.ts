import { expandName } from '../../core/disk.ts'
import type { TaskContext } from './module.ts'

/** A path parameter of a module that runs on the controller, with `~` and `$VAR` expanded in the task's environment. */
export const localPath = ({ environment }: Pick<TaskContext, 'environment'>, path: string): string =>
  expandName(path, { ...process.env, ...Object.fromEntries(environment) })
