// What `--prune` takes. `plan` and `up` both ask here, so that the one foretells the other.
import type { Instance } from '@aws-sdk/client-ec2'
import { instances } from '../aws/ec2/instance.ts'
import { routeTables } from '../aws/ec2/route-table.ts'
import { spotRequests } from '../aws/ec2/spot-request.ts'
import { stackOf } from '../aws/tags.ts'
import type { PlanRow } from '../core/stack-events.ts'
import { type Holding, isA, rowOf, withoutParts } from './holdings.ts'
import type { Session } from './session.ts'
import type { HeldSite } from './target.ts'
import { type Outlook, stillNeeded } from './teardown/needs.ts'
import { isKeptVolume } from './teardown/teardown.ts'

/** The orphans that `--prune` leaves, because something that stays still uses them, with the reason by id. */
export async function orphansInUse(
  stack: string,
  orphans: readonly Holding[],
  sites: readonly HeldSite[],
  { steps, foreseen }: Session,
  mode: 'up' | 'plan',
): Promise<Map<string, string>> {
  // Under `up` the steps have been taken, and EC2's listings show it.
  const pending = mode === 'plan' ? steps : []
  const idsOf = (actions: RegExp) => pending.filter(({ action }) => actions.test(action)).map(({ id }) => id)
  const leaving = new Set([...orphans.map(({ id }) => id), ...idsOf(/^(remove|replace)$/)])
  const changing = new Set(idsOf(/^(change|remove)$/))
  const reroutes = pending.some(({ kind, action }) => kind === routeTables.label && /^(create|change)$/.test(action))
  const lists = sites.map(({ ec2, holdings }) => {
    const here = new Set(steps.filter(({ region }) => region === ec2.region).map(({ id }) => id))
    const asItWillBe = (live: Instance[]) =>
      new Map([
        ...live.map((each) => [instances.idOf(each), each] as const),
        ...[...foreseen].filter(([id]) => here.has(id)),
      ])
    const outlook: Outlook = {
      instances: (live) => [...asItWillBe(live)].flatMap(([id, instance]) => (leaving.has(id) ? [] : instance)),
      isChanging: ({ GroupId = '' }) => changing.has(GroupId),
      givesUpAddress: (instance) => stackOf(instance) === stack,
    }
    const canBeUsed = (each: Holding) =>
      !isA(instances, each) && !isA(spotRequests, each) && !(reroutes && isA(routeTables, each))
    return stillNeeded(
      ec2,
      orphans.filter((each) => holdings.includes(each) && canBeUsed(each)),
      outlook,
    )
  })
  return new Map((await Promise.all(lists)).flatMap((reasons) => [...reasons]))
}

/** With `inUse`, the rows are for a run with `--prune`. */
export function orphanRows(orphans: readonly Holding[], inUse?: ReadonlyMap<string, string>): PlanRow[] {
  return withoutParts(orphans).map((holding) => {
    const reason = inUse?.get(holding.id)
    const goes = inUse !== undefined && reason === undefined && !isKeptVolume(holding)
    return { ...rowOf(holding), action: goes ? 'prune' : 'orphan', details: reason === undefined ? [] : [reason] }
  })
}
