// What must hold, whatever the user wrote and whatever went wrong.
import { expect } from 'vitest'
import { countOf, type Group, handleOf, STACK, styleOf } from './files.ts'
import type { World } from './world.ts'

type Instance = ReturnType<World['instances']>[number]

export const snapshot = (world: World) => ({
  instances: world.instances(),
  made: world.made(),
  launched: world.ec2.totals.launched,
  bystanders: world.bystanders(),
})
export type Snapshot = ReturnType<typeof snapshot>

const idsOf = (some: { id: string }[]) => some.map(({ id }) => id)
const without = (these: string[], those: string[]) => these.filter((id) => !those.includes(id)).sort()
export const endedSince = (before: Snapshot, world: World) =>
  before.instances.filter(({ id }) => !idsOf(world.instances()).includes(id))

/** The most that a file can launch. A null count means one in a playbook, and a rescue has slots of its own. */
export const slotsOf = (groups: Group[]) =>
  groups.reduce((sum, group) => sum + (countOf(group) ?? 1) * (styleOf(group) === 'rescued' ? 2 : 1), 0)

/** After every command. */
export function holdAlways(world: World, before: Snapshot, { events }, slots: number) {
  expect(events.filter(({ type, hint }) => type === 'crash' || /did not expect/.test(hint))).toEqual([])
  expect(events.filter(({ problem }) => /did not expect/.test(problem?.hint))).toEqual([])
  const listed = events.filter(({ type }) => type === 'removing').flatMap(({ resources }) => idsOf(resources))
  expect(without(idsOf(endedSince(before, world)), listed), 'instances that ended unlisted').toEqual([])
  expect(world.ec2.totals.launched - before.launched, 'launches').toBeLessThanOrEqual(slots)
  const filled = world.instances().map(({ tags }) => tags['muster:slot'])
  expect(filled, 'one instance a slot').toEqual([...new Set(filled)])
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

/** `up` ends only what the flags and the file ask it to. */
export function endedOnlyAsAsked(world: World, before: Snapshot, groups: Group[], flags, limit?: string) {
  for (const instance of endedSince(before, world)) {
    const { name, ordinal, group: handle } = placeOf(world, instance)
    const group = groups.find((each) => each.name === name)
    const inPlaybook = world.form === 'playbook' && group
    const isSurplus = !group || ordinal > (countOf(group) ?? Number.POSITIVE_INFINITY)
    // What a rescue or a null count launched has a slot of its own, which the file names only on such a run.
    const isStandIn =
      inPlaybook &&
      (styleOf(group) === 'rescued' ||
        (styleOf(group) !== 'count' && !/@/.test(instance.tags['muster:slot']) && name.length < 150))
    const isCounted = inPlaybook && styleOf(group) !== 'count' && countOf(group) !== undefined
    const mayBeTwice =
      isCounted && before.instances.filter((each) => placeOf(world, each).name === name).length > countOf(group)
    const asked = flags.replace || (flags.prune && !limit && (isSurplus || isStandIn)) || mayBeTwice
    expect(Boolean(asked), `${name.slice(0, 20)} ${ordinal} ended, and nobody asked for that`).toBe(true)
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
  expect(made.length, 'how many were made').toBe(rowsOf(plan, /^(create|replace)$/).length)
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
    expect(own.length, `instances of ${group.name.slice(0, 20)}`).toBeGreaterThanOrEqual(countOf(group) ?? 0)
  }
  const summary = events.find(({ type }) => type === 'stack')
  if (summary) expect(idsOf(summary.hosts).sort(), 'the summary').toEqual(idsOf(live).sort())
}
