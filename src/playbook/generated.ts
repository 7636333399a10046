import type { Position } from '../core/errors.ts'
import type { RawDict } from '../core/value.ts'
import type { Settings, Task } from './model.ts'

/** The settings of a step that nobody wrote. */
export const noSettings = (at: Position): Settings => ({
  at,
  keywords: {},
  vars: new Map(),
  moduleDefaults: new Map(),
  when: [],
  tags: [],
  environment: [],
})

/** A task that muster adds by itself, such as the one that gathers facts. */
export const generatedTask = (module: string, args: RawDict, own: Pick<Task, 'at' | 'name' | 'tags'>): Task => ({
  kind: 'task',
  ...noSettings(own.at),
  ...own,
  action: { module, at: own.at, args, argumentTemplates: [], argumentPositions: new Map() },
  until: [],
  changedWhen: [],
  failedWhen: [],
  listen: [],
})
