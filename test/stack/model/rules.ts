// What must hold, whatever the user wrote and whatever went wrong.
import { expect } from 'vitest'
import { balancedIn, countOf, type Group, handleOf, STACK, styleOf } from './files.ts'
import type { World } from './world.ts'

type Instance = ReturnType<World['instances']>[number]

export const snapshot = (world: World) => ({
  instances: world.instances(),
  made: world.made(),
  kept: world.keptVolumes(),
  launched: world.ec2.totals.launched,
  bystanders: world.bystanders(),
})
export type Snapshot = ReturnType<typeof snapshot>

const idsOf = (some: { id: string }[]) => some.map(({ id }) => id)
const without = (these: string[], those: string[]) => these.filter((id) => !those.includes(id)).sort()
export const endedSince = (before: Snapshot, world: World) =>
  before.instances.filter(({ id }) => !idsOf(world.instances()).includes(id))

const isSuccessor = ({ tags }: Instance, live: Instance[]) => idsOf(live).includes(tags['muster:succeeds'])

/** The most that a file can launch. A null count means one in a playbook, and a rescue has slots of its own. */
export const slotsOf = (groups: Group[]) =>
  groups.reduce((sum, group) => sum + (countOf(group) ?? 1) * (styleOf(group) === 'rescued' ? 2 : 1), 0)

/** After every command. */
export function holdAlways(world: World, before: Snapshot, { events }, slots: number) {
  const crashes = events.filter(({ type, hint }) => type === 'crash' || /did not expect/.test(hint))
  // A property's report has the message alone, which would cut the event short.
  expect(crashes, JSON.stringify(crashes)).toEqual([])
  expect(events.filter(({ problem }) => /did not expect/.test(problem?.hint))).toEqual([])
  const listed = events.filter(({ type }) => type === 'removing').flatMap(({ resources }) => idsOf(resources))
  expect(without(idsOf(endedSince(before, world)), listed), 'instances that ended unlisted').toEqual([])
  expect(world.ec2.totals.launched - before.launched, 'launches').toBeLessThanOrEqual(slots)
  const live = world.instances()
  for (const some of [
    live.filter((each) => !isSuccessor(each, live)),
    live.filter((each) => isSuccessor(each, live)),
  ]) {
    const filled = some.map(({ tags }) => tags['muster:slot'])
    expect(filled, 'one holder and one successor a slot').toEqual([...new Set(filled)])
  }
  expect(world.bystanders(), 'bystanders').toBe(before.bystanders)

  const profiles = world.ec2.instanceProfiles().filter(({ role }) => role)
  for (const { profile } of world.instances().filter(({ profile }) => profile)) {
    expect(
      profiles.map((each) => each.InstanceProfileId),
      "a live instance's profile and role",
    ).toContain(profile)
  }
  const gone = without(before.made, world.made()).filter((id) => !/^(i|vol|eni)-/.test(id))
  expect(without(gone, listed), 'what went unlisted').toEqual([])
  const gateways = world.ec2.natGateways().filter(({ State }) => /pending|available/.test(State))
  expect(new Set(gateways.map(({ SubnetId }) => SubnetId)).size, 'one NAT gateway a slot').toBe(gateways.length)
  const zones = world.ec2.hostedZones().map(({ Name }) => Name)
  expect(zones, 'one zone a name').toEqual([...new Set(zones)])

  const [pairs, usable] = [world.keyPairs(), world.usableKeys()]
  for (const { keyName, key } of world.instances().filter(({ key }) => !world.lostKeys.has(key))) {
    expect(pairs, "a live instance's key pair").toContainEqual({ name: keyName, key })
    expect(usable, "a live instance's private key").toContain(key)
  }
}

/** Which of the file's hosts an instance is. */
function placeOf({ form }: World, { tags }: Instance) {
  const [, name, ordinal] =
    form === 'playbook'
      ? ['', tags.Name, /#(\d+)/.exec(tags['muster:slot'])[1]]
      : new RegExp(`^${STACK}-(.*)-(\\d+)$`).exec(tags.Name)
  return { name, ordinal: Number(ordinal), group: form === 'playbook' ? handleOf(name) : name }
}

/** Why an instance may have gone without being replaced. */
function reasonsToGo(world: World, before: Snapshot, groups: Group[], instance: Instance) {
  const { name, ordinal } = placeOf(world, instance)
  const group = groups.find((each) => each.name === name)
  const inPlaybook = world.form === 'playbook' && group
  const isSurplus = !group || ordinal > (countOf(group) ?? Number.POSITIVE_INFINITY)
  // What a rescue or a null count launched has a slot of its own, which the file names only on such a run.
  const isStandIn =
    inPlaybook &&
    (styleOf(group) === 'rescued' ||
      (styleOf(group) !== 'count' && !/@/.test(instance.tags['muster:slot']) && name.length < 150))
  const isCounted = inPlaybook && styleOf(group) !== 'count' && countOf(group) !== undefined
  const holders = before.instances.filter((each) => !isSuccessor(each, before.instances))
  const isTooMany = isCounted && holders.filter((each) => placeOf(world, each).name === name).length > countOf(group)
  return { group, mayBeOrphan: isSurplus || isStandIn || isSuccessor(instance, before.instances), isTooMany }
}

/** `up` ends only what the flags and the file ask it to. */
export function endedOnlyAsAsked(world: World, before: Snapshot, groups: Group[], flags, limit?: string) {
  for (const instance of endedSince(before, world)) {
    const { name, ordinal, group: handle } = placeOf(world, instance)
    const { group, mayBeOrphan, isTooMany } = reasonsToGo(world, before, groups, instance)
    const asked = flags.replace || flags.recreate || (flags.prune && !limit && mayBeOrphan) || isTooMany
    expect(Boolean(asked), `${name.slice(0, 20)} ${ordinal} ended, and nobody asked for that`).toBe(true)
    const isProtected =
      'muster:protect' in instance.tags && group?.protect !== false && !isSuccessor(instance, before.instances)
    expect(isProtected && !flags.force, `${name.slice(0, 20)} ${ordinal} ended though it is protected`).toBe(false)
    if (!limit) continue
    const hosts = [handle, instance.tags['muster:host']?.match(/name=(\S+)/)?.[1] ?? `${handle}-${ordinal}`]
    const inside = limit.startsWith('!') ? !hosts.includes(limit.slice(1)) : hosts.includes(limit)
    expect(inside, `${hosts[1]} ended outside --limit ${limit}`).toBe(true)
  }
}

const rowsOf = (plan, actions: RegExp) =>
  (plan.events.find(({ type }) => type === 'plan')?.rows ?? []).filter(
    ({ action, kind }) => actions.test(action) && kind !== 'host' && kind !== 'inline policy',
  )

/** A call that stopped or terminated instances, and those that were live as it came. */
export interface Outage {
  readonly action: string
  readonly ids: string[]
  readonly at: number
  readonly live: Instance[]
  readonly targets: ReturnType<World['ec2']['targets']>
}

/** `up` stops no instance that a load balancer still uses, and no predecessor whose successor is not healthy there. */
export function wentThroughTheBalancer(world: World, up) {
  // What is pruned together with its target group has no traffic to keep.
  const staying = world.ec2.targetGroups().map(({ TargetGroupName }) => TargetGroupName)
  const pruned = up.events
    .filter(({ type }) => type === 'removing')
    .flatMap(({ resources }) => resources.map(({ name }) => name))
  for (const { action, ids, live, targets } of up.outages as Outage[]) {
    const inUse = targets.filter(
      ({ group, state }) => state !== 'unused' && staying.includes(group) && !pruned.includes(group),
    )
    expect(
      inUse.filter(({ id }) => ids.includes(id)),
      `targets that ${action} took down`,
    ).toEqual([])
    const successors = idsOf(live.filter(({ tags }) => ids.includes(tags['muster:succeeds'])))
    const theirs = inUse.filter(({ id }) => successors.includes(id))
    expect(
      theirs.filter(({ state }) => state !== 'healthy'),
      'successors that are not healthy',
    ).toEqual([])
    world.tally('up: successions behind a load balancer', theirs.length)
  }
}

export function allAreRegistered(world: World, groups: Group[]) {
  const live = world.instances()
  const registered = idsOf(world.ec2.targets().filter(({ state }) => state !== 'draining'))
  for (const group of balancedIn(groups, world.form)) {
    const hosts = live.filter((each) => placeOf(world, each).name === group.name && !isSuccessor(each, live))
    const wanted = Math.min(hosts.length, countOf(group) ?? 0)
    expect(idsOf(hosts).filter((id) => registered.includes(id)).length, 'registered hosts').toBeGreaterThanOrEqual(
      wanted,
    )
  }
}

/** A roll never leaves fewer configured live hosts than before, unless it said so first. Then it keeps to its batch. */
export function keptServing(world: World, before: Snapshot, groups: Group[], flags, plan, up) {
  const warned = up.events.some(({ message }) => message?.startsWith('downtime for '))
  const isForetold = (id: string) =>
    plan ? rowsOf(plan, /^(replace|resize)$/).some((row) => row.id === id && row.downtime) : warned
  for (const { action, ids, at, live } of up.outages as Outage[]) {
    const isConfigured = ({ id }: Instance) => world.configured.get(id) <= at
    for (const instance of before.instances.filter(({ id }) => ids.includes(id))) {
      const { mayBeOrphan, isTooMany } = reasonsToGo(world, before, groups, instance)
      if (action === 'TerminateInstances' && (mayBeOrphan || isTooMany)) continue
      const successor = live.find(({ tags, state }) => tags['muster:succeeds'] === instance.id && state === 'running')
      const isCovered = action === 'TerminateInstances' && successor !== undefined && isConfigured(successor)
      world.tally(`up: ${isCovered ? 'successions' : action === 'StopInstances' ? 'resizes' : 'destroyed first'}`)
      expect(isCovered || isForetold(instance.id), `${action} left the slot of ${instance.id} unserved`).toBe(true)
    }
  }
  const size = /^\d+$/.test(flags.batch) ? Number(flags.batch) : Number.POSITIVE_INFINITY
  for (const { instances } of up.events.filter(({ type }) => type === 'roll')) {
    expect(instances.length, 'the size of a batch').toBeLessThanOrEqual(size)
  }
}

/** With no fault in the way. */
export function planForetold(world: World, before: Snapshot, plan, up) {
  const [gone, made] = [without(before.made, world.made()), without(world.made(), before.made)]
  const doomed = idsOf(rowsOf(plan, /^(replace|remove|prune)$/)).sort()
  expect(without(gone, doomed), 'what went, unforetold').toEqual([])
  // A plan warns of a launch that will be refused, and goes on as if it had worked. `up` may take a rescue instead.
  const warnsOfRefusal = plan.events.some(({ message }) => message?.startsWith('this launch will be refused'))
  if (up.exit !== 0 || warnsOfRefusal) return
  expect(plan.exit, 'the exit of the plan of a run that worked').toBe(0)
  expect(gone, 'what went').toEqual(doomed)
  const staying = before.instances.filter(({ id }) => !gone.includes(id))
  const resumed = staying.filter(({ tags }) => idsOf(rowsOf(plan, /^replace$/)).includes(tags['muster:succeeds']))
  expect(made.length, 'how many were made').toBe(rowsOf(plan, /^(create|replace)$/).length - resumed.length)
  const retyped = staying.filter(({ id, type }) => world.instances().some((now) => now.id === id && now.type !== type))
  const toRetype = rowsOf(plan, /^resize$/).filter(({ downtime }) => downtime)
  expect(idsOf(retyped).sort(), 'what got another type').toEqual(idsOf(toRetype).sort())
  const done = up.events.filter(({ type, state }) => type === 'roll' && state === 'done')
  const batches = new Set(rowsOf(plan, /^(replace|resize)$/).map(({ batch }) => batch))
  expect(done.length, 'the batches').toBe(batches.size)
}

/** With no fault in the way, a failure could have been known, so it costs no instance. */
export function replacedOnlyWhatItCouldLaunch(world: World, before: Snapshot, plan) {
  const replaced = endedSince(before, world).filter(({ id }) => idsOf(rowsOf(plan, /^replace$/)).includes(id))
  const filled = world.instances().map(({ tags }) => tags['muster:slot'])
  expect(
    without(
      replaced.map(({ tags }) => tags['muster:slot']),
      filled,
    ),
    'slots left empty',
  ).toEqual([])
}

/** A run that exits 0 has an instance for each host, and its summary names all that there are. */
export function cameUpWhole(world: World, groups: Group[], { events }) {
  const live = world.instances()
  for (const group of groups) {
    const own = live.filter((each) => placeOf(world, each).name === group.name)
    expect(own.length, `instances of ${group.name.slice(0, 20)}`).toBeGreaterThanOrEqual(
      group.leeway?.min_count === 0 ? 0 : (countOf(group) ?? 0),
    )
  }
  const summary = events.find(({ type }) => type === 'stack')
  if (summary) expect(idsOf(summary.hosts).sort(), 'the summary').toEqual(idsOf(live).sort())
}
