import { randomInt } from 'node:crypto'
import { MusterError } from '../../core/errors.ts'
import { didYouMean } from '../../core/nearest.ts'
import { asNumber } from '../../core/value.ts'
import type { Scope } from '../../jinja/scope.ts'
import { writtenText } from '../../yaml/variables.ts'
import type { Run } from '../run-state.ts'
import { namesKeyword, textKeyword } from './keywords.ts'
import type { Stage } from './stage.ts'

/** The hosts that a play is for, within `--limit`. */
export function selectHosts(stage: Stage, scope: Scope): string[] {
  const { run, play } = stage
  const { hosts, unknown } = run.inventory.match(namesKeyword(play.hosts, scope))
  for (const name of unknown) reportUnknown(stage, name)
  return hosts.filter(limiter(run))
}

function inPlayOrder({ play, hosts }: Stage, scope: Scope): string[] {
  const chosen = [...hosts]
  const order = textKeyword(play.order, scope) ?? 'inventory'
  if (order === 'inventory') return chosen
  if (order === 'reverse_inventory') return chosen.reverse()
  if (order === 'sorted') return chosen.sort()
  if (order === 'reverse_sorted') return chosen.sort().reverse()
  if (order === 'shuffle') return shuffled(chosen)
  throw new MusterError(`unknown order "${order}"`, {
    at: play.at,
    hint: 'Use inventory, reverse_inventory, sorted, reverse_sorted or shuffle.',
  })
}

function reportUnknown({ run, play }: Stage, name: string): void {
  const { inventory } = run
  const message = `no host or group is named "${name}"`
  const hint = didYouMean(name, [...inventory.groupNames(), ...inventory.hosts()])
  if (run.options.unknownHostsFail && /^[\w.-]+$/.test(name) && !wouldHaveBeenAdded(run, name)) {
    throw new MusterError(message, {
      at: play.at,
      hint: hint ?? `The groups are: ${inventory.groupNames().join(', ')}.`,
    })
  }
  run.warn({ severity: 'warning', message, at: play.at, hint })
}

/** `add_host` under `when: launched is changed` makes no group on a second run, and that is no misspelling. */
function wouldHaveBeenAdded({ skipped, registry }: Run, group: string): boolean {
  return [...skipped].some((step) => {
    if (step.kind !== 'task' || registry.findModule(String(step.action.module))?.effect !== 'adds-hosts') return false
    const written = ['groups', 'group', 'groupname'].flatMap((key) => step.action.args.get(key) ?? [])
    return written.some((names) =>
      writtenText(names)
        .split(/\s*,\s*/)
        .includes(group),
    )
  })
}

function limiter({ options: { limit, onlyHosts, limitSparesLocalhost }, inventory }: Run): (host: string) => boolean {
  const within = limit === undefined ? undefined : new Set(inventory.match(limit.terms).hosts)
  const needed = (host: string) => limitSparesLocalhost && (host === 'localhost' || host === '127.0.0.1')
  return (host) => needed(host) || ((within?.has(host) ?? true) && (onlyHosts?.has(host) ?? true))
}

function shuffled(hosts: string[]): string[] {
  const left = [...hosts]
  return hosts.flatMap(() => left.splice(randomInt(left.length), 1))
}

/** Splits a play's hosts as `serial` says. The last size repeats. */
export function batchesOf(stage: Stage, scope: Scope): string[][] {
  const { play, hosts } = stage
  const sizes = namesKeyword(play.serial, scope).map((size) => {
    const number = asNumber(size.replace(/%$/, ''))
    if (number === undefined) {
      throw new MusterError(`serial must be a number, a percentage or a list of them, not "${size}"`, { at: play.at })
    }
    return size.endsWith('%') ? Math.trunc((number / 100) * hosts.length) || 1 : Math.trunc(number)
  })
  const left = inPlayOrder(stage, scope)
  const batches: string[][] = []
  while (left.length > 0) {
    const size = sizes[batches.length] ?? sizes.at(-1) ?? 0
    batches.push(left.splice(0, size > 0 ? size : left.length))
  }
  return batches
}
