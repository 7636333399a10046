// What can happen to a stack. The model is the list of groups that the user means to have.
import { rmSync, writeFileSync } from 'node:fs'
import { setTimeout as sleep } from 'node:timers/promises'
import fc from 'fast-check'
import { expect } from 'vitest'
import { writes } from '../../support/stack.ts'
import { type Group, groups, handleOf, STACK, settings } from './files.ts'
import * as rules from './rules.ts'
import { LAG, type World } from './world.ts'

export interface Model {
  groups: Group[]
  /** The groups of the last `up` that worked. */
  lastGood: Group[]
}

const shown = (value: unknown) =>
  JSON.stringify(value).replace(/(.)\1{20,}/gu, (run, letter) => `${letter}×${run.length}`)

function command<T>(name: string, given: fc.Arbitrary<T>, run: (given: T, model: Model, world: World) => unknown) {
  return given.map((value) => ({
    check: () => true,
    run: async (model: Model, world: World) => void (await run(value, model, world)),
    toString: () => `\n  ${name} ${shown(value)}`,
  }))
}

const pick = <T>(items: T[], index: number): T | undefined => items[index % items.length]
const index = fc.nat(5)
const seldom = <T>(arbitrary: fc.Arbitrary<T>, oneIn: number) =>
  fc.oneof({ weight: oneIn - 1, arbitrary: fc.constant(undefined) }, { weight: 1, arbitrary })

const isFree = (model: Model, name: string) => model.groups.every((group) => group.name !== name)

function edit([at, [key, value]], model: Model) {
  const target = pick(model.groups, at)
  if (key === 'name' && !isFree(model, value)) return
  model.groups = model.groups.map((group) => (group === target ? { ...group, [key]: value } : group))
}

const edits = fc.tuple(index, settings)
const change = command('change', edits, edit)

const add = command('add', fc.tuple(index, groups), ([at, group], model) => {
  if (isFree(model, group.name) && model.groups.length < 4)
    model.groups = model.groups.toSpliced(at % (model.groups.length + 1), 0, group)
})

const drop = command('drop', index, (at, model) => {
  model.groups = model.groups.filter((group) => group !== pick(model.groups, at))
})

const reorder = command('reorder', fc.boolean(), (reverse, model) => {
  model.groups = reverse ? model.groups.toReversed() : [...model.groups.slice(1), ...model.groups.slice(0, 1)]
})

const FAULTS = {
  lag: { lag: LAG / 2 },
  flicker: { lag: LAG / 4, flicker: LAG / 4 },
  'resource lag': { resourceLag: LAG / 2 },
  'lost launch reply': { drop: { RunInstances: 1 } },
  'lost replies': { drop: { ImportKeyPair: 1, CreateSecurityGroup: 1, TerminateInstances: 1, CreateTags: 1 } },
  capacity: { capacity: ['t3.large', 't3.small'] },
  'a full zone': { fullZones: 1, noSpot: true },
  'little room': { zoneRoom: 5 },
  'spent tokens': { deadListed: 0 },
  'a Name is demanded': { requiredTag: 'Name' },
  unoffered: { unoffered: ['m5.large', 't3.small'] },
  quota: { quota: 6 },
  doomed: { doomed: ['t3.small'] },
  'dead token': { deadTokenError: true },
  'short pages': { shortPages: 2 },
  'no launches': { denied: ['RunInstances'] },
  'no terminations': { denied: ['TerminateInstances'] },
  'older policy': {
    denied: [
      'DescribeInstanceTypeOfferings',
      'DescribeNatGateways',
      'ListRoles',
      'ListHostedZones',
      'DescribeTargetGroups',
    ],
  },
  'slow balancer': { balancerDelay: LAG, healthDelay: 2 * LAG, drainDelay: 2 * LAG, lingeringInterface: LAG },
  unhealthy: { unhealthy: ['t3.small'] },
  'slow services': { natDelay: 3 * LAG, iamLag: LAG / 2, profileLag: 4 * LAG, dnsBusy: LAG },
  'lost replies of other services': {
    drop: {
      CreateNatGateway: 1,
      AllocateAddress: 1,
      CreateRole: 1,
      CreateInstanceProfile: 1,
      CreateHostedZone: 1,
      ChangeResourceRecordSets: 1,
      DeleteRole: 1,
      ...{ CreateLoadBalancer: 1, CreateTargetGroup: 1, CreateListener: 1, DeregisterTargets: 1, CreateVolume: 1 },
    },
  },
}

const trouble = fc.record({
  fault: seldom(fc.constantFrom(...Object.keys(FAULTS)), 4),
  stop: seldom(
    fc.record({
      how: fc.constantFrom('kill', 'kill', 'interrupt'),
      atCall: fc.integer({ min: 1, max: 150 }),
      moment: fc.constantFrom('before', 'after'),
    }),
    7,
  ),
})

const LATER_KINDS = {
  'NAT gateways': /^nat-/,
  roles: /^AROA/,
  records: /^Z\w+\//,
  zones: /^Z\w+$/,
  'load balancers': /^(app|net)\//,
}

const isCalm = ({ fault, stop }) => !fault && !stop

/** Runs a command through its trouble, and then checks what must always hold. */
export async function attempt(world: World, model: Model, args: string[], { fault, stop }, slots = 0) {
  const { ec2, muster } = world
  const before = rules.snapshot(world)
  ec2.setFaults(FAULTS[fault] ?? {})
  const disarm = stop && ec2.atCall(stop.atCall, () => void muster[stop.how](), stop.moment)
  const outages: rules.Outage[] = []
  const unwatch = ec2.onCall(({ action, moment, parameters }) => {
    if (moment !== 'before' || !/^(Terminate|Stop)Instances$/.test(action)) return
    outages.push({
      action,
      ids: [...parameters.values()],
      at: Date.now(),
      live: world.instances(),
      targets: ec2.targets(),
    })
  })
  const result = { ...(await world.run(args, model.groups)), outages }
  disarm?.()
  // Calls that were on their way are still carried out, and must not count as the next command's.
  if (result.exit !== 0) await sleep(LAG * 1000)
  unwatch()
  for (const { type, task, result: fields, time } of args[0] === 'up' ? result.events : []) {
    const isFirst = type === 'task-finished' && task.name === 'Configure' && !world.configured.has(fields.msg)
    if (isFirst) world.configured.set(fields.msg, Date.parse(time))
  }
  while (ec2.natGateways().some(({ State }) => State === 'deleting')) await sleep(LAG * 1000)
  ec2.setFaults({})
  const problems = result.events.flatMap(
    ({ message, result, outcome }) => message ?? (outcome === 'failed' ? result.msg : []),
  )
  world.log.push(`${args.join(' ')}: exit ${result.exit} ${shown([...new Set(problems)])}`)
  world.tally(`${args[0]}: ${result.exit === null ? 'killed' : `exit ${result.exit}`}`)
  world.tally(`${args[0]}: instances ended`, rules.endedSince(before, world).length)
  for (const id of before.made.filter((each) => !world.made().includes(each))) {
    const kind = Object.keys(LATER_KINDS).find((name) => LATER_KINDS[name].test(id))
    if (kind) world.tally(`${args[0]}: ${kind} removed`)
  }
  world.tally('instances launched', ec2.totals.launched - before.launched)
  rules.holdAlways(world, before, result, slots)
  if (!args.includes('--delete-volumes'))
    expect(world.made(), 'kept volumes').toEqual(expect.arrayContaining(before.kept))
  return result
}

const pattern = fc.tuple(index, fc.constantFrom('host', 'group', 'all but'))

const upFlags = fc.record({
  replace: fc.boolean(),
  prune: fc.boolean(),
  undoesMistake: fc.constantFrom(true, true, true, false),
  downOnFailure: seldom(fc.constant(true), 6),
  limit: seldom(pattern, 4),
  resize: seldom(fc.constant(true), 3),
  recreate: seldom(pattern, 8),
  batch: seldom(fc.constantFrom('2', '50%', '5'), 2),
  destroyFirst: seldom(fc.constant(true), 5),
  force: seldom(fc.constant(true), 4),
  broken: seldom(fc.constant(true), 6),
})

function limitOf([at, how], { groups }: Model, { form }: World): string {
  const name = pick(groups, at)?.name ?? 'web'
  const group = form === 'playbook' ? handleOf(name) : name.replace(/[^\w-]/g, '') || 'web'
  return { host: `${group}-1`, group, 'all but': `!${group}` }[how]
}

export async function runUp([flags, troubles], model: Model, world: World) {
  const limit = flags.limit && limitOf(flags.limit, model, world)
  const replaces = flags.replace || flags.recreate
  const args = [
    'site.yml',
    '--stack',
    STACK,
    ...['replace', 'prune', 'resize', 'force'].filter((flag) => flags[flag]).map((flag) => `--${flag}`),
    ...(flags.recreate ? ['--recreate', limitOf(flags.recreate, model, world)] : []),
    ...(flags.batch && (replaces || flags.resize) ? ['--batch', flags.batch] : []),
    ...(flags.destroyFirst && replaces ? ['--destroy-first'] : []),
    ...(flags.broken ? ['-e', 'broken=1'] : []),
    ...(limit ? ['--limit', limit] : []),
  ]
  const [before, written] = [rules.snapshot(world), writes(world.ec2.calls)]
  const plan = isCalm(troubles) && (await attempt(world, model, ['plan', ...args], {}))
  expect(writes(world.ec2.calls), "the plan's writes").toEqual(written)
  const upArgs = ['up', ...args, '--yes', ...(flags.downOnFailure ? ['--down-on-failure'] : [])]
  const up = await attempt(world, model, upArgs, troubles, rules.slotsOf(model.groups))
  rules.endedOnlyAsAsked(world, before, model.groups, flags, limit)
  rules.keptServing(world, before, model.groups, flags, plan, up)
  if (!flags.downOnFailure) rules.wentThroughTheBalancer(world, up)
  if (up.exit === 0 && !limit) rules.allAreRegistered(world, model.groups)
  if (up.exit === 0) rules.cameUpWhole(world, model.groups, up)
  if (up.exit === 0) model.lastGood = model.groups
  // Or one mistake would spoil the rest of the sequence.
  else if (flags.undoesMistake && !(flags.broken && flags.prune)) model.groups = model.lastGood
  if (plan) rules.planForetold(world, before, plan, up)
  if (plan && !flags.downOnFailure) rules.replacedOnlyWhatItCouldLaunch(world, before, plan)
}

const up = command('up', fc.tuple(upFlags, trouble), runUp)

/** The riskiest thing that users do, which the other commands would seldom add up to. */
const insist = command(
  'change, then up --replace --prune',
  fc.tuple(edits, upFlags, trouble),
  ([change, flags, troubles], model, world) => {
    edit(change, model)
    return runUp([{ ...flags, replace: true, prune: true }, troubles], model, world)
  },
)

const drifting = fc.constantFrom(
  ...['t3.nano', 't3.medium', 't3.small', ['t3.large', 'm5.xlarge']].map((type) => ['type', type]),
  ['image', 'ubuntu-22.04'],
  ['image', 'debian-13'],
  ['disk', 30],
  ['disk', 40],
)

/** Drift in one group or in all, and a roll that acts on it. */
const roll = command(
  'change, then roll',
  fc.tuple(fc.option(index, { freq: 2 }), drifting, upFlags, trouble),
  ([at, setting, flags, troubles], model, world) => {
    for (const each of at === null ? model.groups.keys() : [at]) edit([each, setting], model)
    return runUp([{ ...flags, replace: flags.replace || !flags.resize }, troubles], model, world)
  },
)

export async function runDown(troubles, model: Model, world: World) {
  const { exit } = await attempt(
    world,
    model,
    ['down', '--stack', STACK, '--yes', '--force', '--delete-volumes'],
    troubles,
  )
  if (exit === 0 || isCalm(troubles)) expect({ exit, left: world.leftovers() }).toEqual({ exit: 0, left: [] })
}

const down = command('down', fc.tuple(fc.boolean(), trouble), async ([force, troubles], model, world) => {
  const guarded = world.instances().filter(({ tags }) => 'muster:protect' in tags)
  if (force) return runDown(troubles, model, world)
  const { exit } = await attempt(world, model, ['down', '--stack', STACK, '--yes'], troubles)
  if (guarded.length > 0) expect(exit).not.toBe(0)
  else if (exit === 0 || isCalm(troubles))
    expect({ exit, left: world.leftovers() }).toEqual({ exit: 0, left: world.keptVolumes() })
  expect(world.instances()).toEqual(expect.arrayContaining(guarded))
})

const reap = command('reap', fc.tuple(fc.boolean(), trouble), async ([expired, troubles], model, world) => {
  const made = world.made()
  const Resources = made.filter((id) => /^[a-z]+-[\da-f]+$/.test(id))
  const Tags = [{ Key: 'muster:expires', Value: `${expired ? 2020 : 2999}-01-01T00:00:00Z` }]
  if (Resources.length > 0) await world.ec2.client.createTags({ Resources, Tags })
  const { exit } = await attempt(world, model, ['reap', '--yes', '--force'], troubles)
  if (!expired || Resources.length === 0) expect(world.made(), 'a stack that has not expired').toEqual(made)
  else if (isCalm(troubles)) expect({ exit, left: world.leftovers() }).toEqual({ exit: 0, left: world.keptVolumes() })
})

/** The manual says to take a stack down if it has lost both its state folder and all that it had in EC2. */
async function downIfUnrecorded(model: Model, world: World) {
  const isInEc2 = world.made().some((id) => /^[a-z]+-[\da-f]+$/.test(id))
  const isRecorded = isInEc2 || world.stateFiles().some((path) => path.endsWith('/kinds'))
  if (world.made().length > 0 && !isRecorded) await runDown({}, model, world)
}

const meddle = command(
  'meddle',
  fc.tuple(fc.constantFrom('terminate', 'stop', 'delete a key pair', 'wait a day'), index),
  async ([what, at], model, world) => {
    const { client, advance } = world.ec2
    const [instance, pair] = [pick(world.instances(), at), pick(world.keyPairs(), at)]
    if (what === 'wait a day') advance(25 * 3600)
    if (what === 'terminate' && instance) await client.terminateInstances({ InstanceIds: [instance.id] })
    if (what === 'stop' && instance && !instance.isSpot) await client.stopInstances({ InstanceIds: [instance.id] })
    if (what === 'delete a key pair' && pair) {
      world.lostKeys.add(pair.key)
      await client.deleteKeyPair({ KeyName: pair.name })
    }
    await downIfUnrecorded(model, world)
  },
)

const loseState = command(
  'state folder',
  fc.constantFrom('lost', '', '\0\0\0', '[]', '{"login": 1, "groups": 2}'),
  async (damage, model, world) => {
    if (damage !== 'lost') {
      for (const path of world.stateFiles().filter((each) => !each.endsWith('.pem'))) writeFileSync(path, damage)
      return
    }
    const had = world.usableKeys()
    rmSync(world.stateHome, { recursive: true, force: true })
    for (const key of had.filter((each) => !world.usableKeys().includes(each))) world.lostKeys.add(key)
    await downIfUnrecorded(model, world)
  },
)

const times = (count: number, each) => Array(count).fill(each)

export const COMMANDS = [
  ...times(6, up),
  ...times(4, insist),
  ...times(7, roll),
  ...times(4, change),
  ...times(2, add),
  drop,
  reorder,
  down,
  reap,
  ...times(2, meddle),
  loseState,
]
