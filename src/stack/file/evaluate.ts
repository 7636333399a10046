// A stack file's templates, worked out before anything is made and held to the rules of literal values.

import { interruptibly } from '../../computing/heed.ts'
import { entryOf } from '../../core/entry-of.ts'
import { AlreadyReported, MusterError, problemOf } from '../../core/errors.ts'
import type { Emit } from '../../core/events.ts'
import type { Raw, Value } from '../../core/value.ts'
import { refuseAccidentalZero } from '../../engine/tasks/strict-numbers.ts'
import type { Inventory } from '../../inventory/inventory.ts'
import { OMIT, resolve, UndefinedError } from '../../jinja/index.ts'
import { isFinished } from '../../jinja/runtime/stored.ts'
import type { Scope } from '../../jinja/scope.ts'
import { toText } from '../../python/text.ts'
import { valuePosition } from '../../yaml/positions.ts'
import type { HostIdentity } from '../fleet/host-tags.ts'
import { balancerParams, groupParams } from './declaration.ts'
import type { Group, StackFile } from './read.ts'

export interface DeclaredHost extends HostIdentity {
  readonly group: Group
  /** Its group's settings, but for those that only the launch can work out. */
  readonly values: ReadonlyMap<string, Value>
  readonly hasUserData: boolean
}

interface Evaluation {
  readonly stack: string
  readonly scope: Scope
  readonly inventory: Inventory
  readonly replacing: boolean
  readonly emit: Emit
}

/** What the expansion's own tasks define. */
const LATER = /^(item|stack_\w+|ansible_loop\w*)$/
const NEVER_EMPTY = ['count', 'type', 'image']

/** The file's hosts in order, by their Name tags. Reports every value that is wrong, and then throws if there was any. */
export async function declaredHosts({ groups, sshFrom, teamKeys }: StackFile, evaluation: Evaluation) {
  const { stack, inventory, emit } = evaluation
  const problems = new Map<string, ReturnType<typeof problemOf>>()
  const hosts = new Map<string, DeclaredHost>()
  for (const group of groups) {
    const values = new Map<string, Value>()
    // The count comes first, and a group of none never reads its other settings.
    for (const [name, raw] of group.settings) {
      try {
        if (name !== 'count' && Number(toText(values.get('count') ?? 0)) === 0) break
        const value = await interruptibly(() => checkedValue(name, raw, evaluation))
        if (value !== undefined) values.set(name, value)
        if (name === 'min_count') refuseMoreThanCount(values)
      } catch (error) {
        if (!(error instanceof MusterError)) throw error
        const problem = { ...problemOf(error), at: error.at ?? group.positions.get(name) ?? group.at }
        problems.set(JSON.stringify(problem), problem)
      }
    }
    const user = values.get('user') ?? undefined
    const alike = {
      groups: inventory.withAncestors(group.name),
      user: user === undefined ? undefined : toText(user),
      via: group.via && `${group.via}-1`,
      admitsCallers: !sshFrom,
      hasTeamKeys: Boolean(teamKeys?.length),
      group,
      values,
      hasUserData: values.has('user_data') ? Boolean(values.get('user_data')) : group.settings.has('user_data'),
    }
    for (let ordinal = 1; ordinal <= Number(toText(values.get('count') ?? 0)); ordinal++) {
      hosts.set(`${stack}-${group.name}-${ordinal}`, { ...alike, name: `${group.name}-${ordinal}` })
    }
  }
  for (const { name, via, positions } of groups) {
    const hasHosts = (group: string | undefined) => hosts.has(`${stack}-${group}-1`)
    const message = `"${name}" is reached through "${via}", whose count is 0`
    if (via && hasHosts(name) && !hasHosts(via) && problems.size === 0)
      problems.set(message, { severity: 'error', message, at: positions.get('via') })
  }
  for (const problem of problems.values()) emit({ type: 'problem', problem })
  if (problems.size > 0) throw new AlreadyReported()
  return hosts
}

/** Throws unless the load balancer's templates give what a literal value could. One that gives nothing leaves its key out. */
export async function checkBalancerValues({ balancer }: StackFile, scope: Scope): Promise<void> {
  for (const [key, raw] of balancer?.settings ?? []) {
    try {
      const value = await interruptibly(() => resolve(raw, scope))
      if (value !== OMIT && value !== null)
        entryOf(balancerParams, toText(key as Value))?.read(value, toText(key as Value))
    } catch (error) {
      if (error instanceof MusterError && balancer) error.at ??= valuePosition(balancer.settings, key)
      throw error
    }
  }
}

export async function declaredRegion({ region }: StackFile, scope: Scope): Promise<string | undefined> {
  const value = await interruptibly(() => resolve(region ?? null, scope))
  return typeof value === 'string' ? value : undefined
}

function refuseMoreThanCount(values: ReadonlyMap<string, Value>): void {
  const [least = 0, count = 0] = ['min_count', 'count'].map((name) => Number(toText(values.get(name) ?? 0)))
  if (least > count) throw new MusterError(`min_count is ${least}, more than the count of ${count}`)
}

function checkedValue(name: string, raw: Raw, { scope, replacing }: Evaluation): Value | undefined {
  if (isFinished(raw)) return raw
  let value: Value
  try {
    value = resolve(raw, scope)
  } catch (error) {
    if (name !== 'count' && error instanceof UndefinedError && LATER.test(error.root)) return undefined
    throw error
  }
  const isEmpty = value === OMIT || value === null || value === ''
  // With no size, the image's own would replace a larger disk.
  if (isEmpty && (NEVER_EMPTY.includes(name) || (name === 'disk' && value === null && replacing))) {
    throw new MusterError(`${name} is empty`, { hint: 'Give its variable a value, or the template a default.' })
  }
  if (value === OMIT || value === null) return null
  const param = entryOf(groupParams, name)
  // EC2 has the last word on an id.
  if (!param || (name === 'image' && toText(value).startsWith('ami-'))) return value
  refuseAccidentalZero(param, name, raw, value, scope)
  param.read(value, name)
  return value
}
