import { Template } from '../../core/value.ts'
import { type Module, usesLooks } from '../../modules/sdk/module.ts'
import type { Task } from '../../playbook/model.ts'
import type { Frame } from '../plays/frame.ts'
import type { Stage } from '../plays/stage.ts'

/** `undefined` also where a template names it. */
export const moduleOf = ({ run }: Stage, { action }: Task): Module | undefined =>
  typeof action.module === 'string' ? run.registry.findModule(action.module) : undefined

/** With one of these, it matters where or when a task looks. */
const PLACING_KEYWORDS = ['delegate_to', 'run_once', 'throttle', 'timeout'] as const

/** Whether the task may use looks that were taken before its turn. No look is taken past one that may not. */
export function mayLookAhead(stage: Stage, step: Task, frame: Frame): boolean {
  const { options, config } = stage.run
  const waits = step.until.length > 0 || step.retries !== undefined || step.async !== undefined
  const paced = step.loop !== undefined && (step.loop.pause !== undefined || step.loop.breakWhen.length > 0)
  const placed = config.taskTimeout > 0 || PLACING_KEYWORDS.some((name) => frame.keywords[name] !== undefined)
  if (!options.looksAhead || frame.inHandler || waits || paced || placed) return false
  const module = moduleOf(stage, step)
  return module !== undefined && usesLooks(module)
}

const LOGIN_KEYWORDS = ['connection', 'port', 'remote_user', 'become', 'become_user', 'become_method'] as const

/** Whether two tasks are written to run as the same user, with the same environment. */
export function hasSameLogin(a: Frame, b: Frame): boolean {
  const settingsOf = ({ keywords, environment, vars }: Frame) => [
    ...LOGIN_KEYWORDS.map((name) => keywords[name]),
    ...environment,
    ...[...vars].flatMap(([name, value]) => (name.startsWith('ansible_') ? [name, value] : [])),
  ]
  const written = (frame: Frame) => settingsOf(frame).map((each) => (each instanceof Template ? each.text : each))
  const [ours, theirs] = [written(a), written(b)]
  return ours.length === theirs.length && ours.every((setting, index) => setting === theirs[index])
}
