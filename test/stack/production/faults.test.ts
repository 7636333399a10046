import fc from 'fast-check'
import pLimit from 'p-limit'
import { expect, onTestFinished, test } from 'vitest'
import { census, DOWN, production, WHOLE } from '../../support/production.ts'
import { QUICK } from '../../support/stack.ts'
import { warmMuster } from '../model/runner.ts'

const LAG = 0.1

function warmLanes(count: number) {
  const lanes = Array.from({ length: count }, warmMuster)
  onTestFinished(() => lanes.forEach(({ kill }) => void kill()))
  const limit = pLimit(count)
  return (work) =>
    limit(async () => {
      const [muster, stack] = [lanes.pop(), await production()]
      const env = { ...stack.ec2.env, ...QUICK, MUSTER_EC2_LAG: `${LAG}`, HOME: `${stack.cwd}/home` }
      const run = (words: string) => muster.run(words.split(' '), stack.cwd, env)
      async function ok(words: string, where: string) {
        const { exit, events } = await run(words)
        const trouble = events.filter(
          ({ type, outcome }) => type === 'problem' || outcome === 'failed' || type === 'down',
        )
        expect(exit, `${where}: ${JSON.stringify(trouble)}`).toBe(0)
      }
      return work({ ...stack, run, ok, kill: muster.kill }).finally(() => lanes.push(muster))
    })
}

const WRITES = [
  ...['CreateVpc', 'CreateInternetGateway', 'AttachInternetGateway', 'CreateSubnet', 'CreateRouteTable', 'CreateRoute'],
  ...[
    'AssociateRouteTable',
    'AllocateAddress',
    'CreateNatGateway',
    'CreateSecurityGroup',
    'ImportKeyPair',
    'CreateRole',
  ],
  ...[
    'CreateInstanceProfile',
    'RunInstances',
    'CreateVolume',
    'AttachVolume',
    'CreateTargetGroup',
    'CreateLoadBalancer',
  ],
  ...['CreateListener', 'RegisterTargets', 'ChangeResourceRecordSets', 'TerminateInstances', 'DeleteLoadBalancer'],
  ...['DeleteTargetGroup', 'DeleteNatGateway', 'DeleteSubnet', 'DeleteVpc', 'DeleteRole', 'DeleteVolume'],
]
const onceEach = Object.fromEntries(WRITES.map((action) => [action, 1]))

const FAULTS = {
  'late listings': { lag: LAG / 2, resourceLag: LAG / 2, iamLag: LAG / 2, profileLag: 3 * LAG },
  'flickering listings': { lag: LAG / 4, flicker: LAG / 4, resourceFlicker: LAG / 2 },
  'lost replies': { drop: onceEach },
  'server errors': { serverErrors: onceEach },
  'short pages': { shortPages: 2 },
  throttling: {
    throttle: { RunInstances: { size: 2, perSecond: 10 }, RegisterTargets: { size: 1, perSecond: 10 } },
    dnsBusy: LAG,
  },
  'slow services': {
    ...{ natDelay: 3 * LAG, balancerDelay: 3 * LAG, healthDelay: LAG, dnsDelay: LAG },
    ...{ lateAddress: LAG, lingeringInterface: 3 * LAG },
  },
  'a full zone': { fullZones: 1, unoffered: ['t3.micro'] },
}

test('a production stack comes up and goes down through each of the faults', async () => {
  const inLane = warmLanes(3)
  const trials = Object.entries(FAULTS).map(([name, faults]) =>
    inLane(async ({ ec2, ok, left }) => {
      ec2.setFaults(faults)
      await ok('up s.yml', name)
      await ok('plan s.yml --exit-code', name)
      expect([census(left()), ec2.totals.launched, ec2.targets().length], name).toEqual([WHOLE, 5, 3])
      await ok(DOWN, name)
      expect(left(), name).toEqual([])
    }),
  )
  await Promise.all(trials)
}, 600_000)

test('an up and a down that are killed at any of 30 points are finished by the next, with nothing doubled or left', async () => {
  const inLane = warmLanes(3)

  /** A point is a call that changes something, since polls come in varying numbers. */
  const attempt = (points = []) =>
    inLane(async ({ ec2, run, ok, kill, left }) => {
      ec2.setFaults({ lag: LAG / 2, resourceLag: LAG / 4 })
      async function killedAt(command: string, point) {
        let calls = 0
        const unhook = ec2.onCall(({ action, moment }) => {
          if (/^(Describe|Get|List)/.test(action)) return
          if (moment === 'before') calls += 1
          if (calls === point?.[0] && moment === point[1]) kill()
        })
        const { exit } = await run(command)
        unhook()
        const where = `${command}, killed at ${point}`
        expect(exit, where).toBe(point ? null : 0)
        if (point) await ok(command, where)
        return { calls, where }
      }
      const up = await killedAt('up s.yml', points[0])
      expect([census(left()), ec2.totals.launched, ec2.targets().length], up.where).toEqual([WHOLE, 5, 3])
      const down = await killedAt(DOWN, points[1])
      expect(left(), down.where).toEqual([])
      return [up.calls, down.calls]
    })

  const [ups, downs] = (await attempt()).map((calls: number) => {
    // The last few may be retries, which another run does without.
    const all = Array.from({ length: calls - 3 }, (_, n) => [
      [n + 1, 'before'],
      [n + 1, 'after'],
    ]).flat()
    return fc.sample(fc.shuffledSubarray(all, { minLength: 30, maxLength: 30 }), { seed: 16, numRuns: 1 })[0]
  })
  await Promise.all(ups.map((point, index) => attempt([point, downs[index]])))
}, 900_000)
