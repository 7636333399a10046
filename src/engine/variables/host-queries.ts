import { MusterError } from '../../core/errors.ts'
import type { Outcome } from '../../core/events.ts'
import { didYouMean } from '../../core/nearest.ts'
import { type Dict, toDict, type Value } from '../../core/value.ts'
import { variablesOf } from '../../jinja/index.ts'
import type { Surroundings } from '../../jinja/scope.ts'
import type { Stage } from '../plays/stage.ts'
import { hostScope } from './scope.ts'

/** Template functions that ask one question of every host. */
export const hostQueries = (stage: Stage): Surroundings['functions'] =>
  new Map([
    ['outcomes', (args) => outcomes(stage, args)],
    ['collect', (args) => collect(stage, args)],
  ])

function outcomes({ run }: Stage, [name, ...rest]: readonly Value[]): Dict {
  if (typeof name !== 'string' || rest.length > 0) {
    throw new MusterError('outcomes() takes one registered name, in quotes', {
      hint: "For example: outcomes('attempt')",
    })
  }
  const byHost = run.registered.get(name)?.outcomes
  if (!byHost) {
    throw new MusterError(`no task has registered "${name}" yet`, { hint: didYouMean(name, run.registered.keys()) })
  }
  const lists: Record<Outcome, string[]> = { ok: [], changed: [], failed: [], skipped: [], unreachable: [] }
  // The implicit localhost is in no inventory, so it comes last.
  for (const host of new Set([...run.inventory.hosts(), ...byHost.keys()])) {
    const outcome = byHost.get(host)
    if (outcome) lists[outcome].push(host)
  }
  return toDict(lists)
}

function collect(stage: Stage, [path, pattern = 'all', ...rest]: readonly Value[]): Dict {
  if (typeof path !== 'string' || typeof pattern !== 'string' || rest.length > 0) {
    throw new MusterError('collect() takes a dotted path and perhaps a host pattern, each in quotes', {
      hint: "For example: collect('answer.stdout', 'web')",
    })
  }
  const collected: Dict = new Map()
  for (const host of stage.run.inventory.match(pattern).hosts) {
    const value = path.split('.').reduce(partOf, variablesOf(hostScope(stage, host)))
    if (value !== undefined) collected.set(host, value)
  }
  return collected
}

function partOf(whole: Value | undefined, key: string): Value | undefined {
  if (Array.isArray(whole)) return /^-?\d+$/.test(key) ? whole.at(Number(key)) : undefined
  return whole instanceof Map ? whole.get(key) : undefined
}
