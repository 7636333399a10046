import { expect, test } from 'vitest'
import { production, productionFile, watchTargets } from '../../support/production.ts'
import { launch, play, project } from '../../support/stack.ts'

const SLOW = { faults: { healthDelay: 0.3, drainDelay: 0.3 } }
const SHORT_WAITS = { env: { MUSTER_EC2_LAG: '0.03' } }

async function serving(file?: string) {
  const stack = await production(file)
  await stack.ok('up s.yml')
  stack.ec2.advance(1)
  stack.ec2.setFaults(SLOW.faults)
  const healthy = () => stack.ec2.targets().flatMap(({ id, state }) => (state === 'healthy' ? id : []))
  return { ...stack, healthy, first: healthy(), seen: watchTargets(stack) }
}

test('a roll drains each predecessor only once its successor is healthy, and --prune drains too', async () => {
  const { ok, write, healthy, first, seen } = await serving()
  await ok('up s.yml -e size=t3.small --replace --batch 2 --yes')
  expect(healthy().filter((id) => !first.includes(id))).toHaveLength(3)
  expect(seen).toEqual({ fewestHealthy: 3, cutOff: [] })
  write('s.yml', productionFile({ count: 2 }))
  await ok('up s.yml -e size=t3.small --prune --yes')
  expect(seen).toEqual({ fewestHealthy: 2, cutOff: [] })
})

test.for(['--resize', '--replace --destroy-first'])('%s takes one host at a time out of service', async (flags) => {
  const { ok, healthy, seen } = await serving()
  await ok(`up s.yml -e size=t3.small ${flags} --batch 1 --yes`)
  expect([seen, healthy().length]).toEqual([{ fewestHealthy: 2, cutOff: [] }, 3])
})

test('a successor that fails its plays gets no traffic, and one that is unhealthy stops the roll', async () => {
  const { ec2, ok, run, healthy, first, seen } = await serving()
  const roll = 'up s.yml -e size=t3.small --replace --batch 1 --yes'
  expect((await run(`${roll} -e broken=web-1`)).exit).toBe(2)
  expect(ec2.targets()).toHaveLength(3)
  ec2.setFaults({ unhealthy: ['t3.small'] })
  const stopped = await run(roll, SHORT_WAITS)
  expect([stopped.exit, stopped.stderr]).toEqual([2, expect.stringMatching(/s-web-1 \(i-\w+\) is unhealthy/)])
  expect([healthy(), ec2.live().length]).toEqual([first, 6])
  await ok('up s.yml --prune --yes')
  expect([ec2.targets().length, seen]).toEqual([3, { fewestHealthy: 3, cutOff: [] }])
})

test('an instance that cannot be drained stays, and one that cannot be terminated goes back in', async () => {
  const { ec2, run, write, healthy, first } = await serving()
  ec2.setFaults({ denied: ['TerminateInstances'] })
  expect((await run('up s.yml --recreate web-1 --destroy-first --yes')).exit).toBe(2)
  expect(healthy().sort()).toEqual(first.toSorted())
  ec2.setFaults({ denied: ['DeregisterTargets'] })
  write('s.yml', productionFile({ count: 2 }))
  expect(await run('up s.yml --prune --yes')).toMatchObject({
    exit: 2,
    stderr: expect.stringContaining('it could not be drained'),
  })
  expect(healthy()).toHaveLength(3)
})

test("a playbook's roll goes through a load balancer that the stack does not own", async () => {
  const register = {
    elb_target: { target_group_name: 'theirs', target_id: '{{ item }}', state: 'present' },
    loop: '{{ made.instance_ids }}',
  }
  const stack = await project({
    'p.yml': play(launch('web', { count: 2, instance_type: '{{ size }}' }, { register: 'made' }), register),
  })
  const { ec2, ok } = stack
  const { Subnets } = await ec2.client.describeSubnets()
  const [{ TargetGroupArn }] = (
    await ec2.elb.createTargetGroup({ Name: 'theirs', Protocol: 'HTTP', Port: 80, VpcId: Subnets[0].VpcId })
  ).TargetGroups
  const [{ LoadBalancerArn }] = (
    await ec2.elb.createLoadBalancer({ Name: 'theirs', Subnets: Subnets.map(({ SubnetId }) => SubnetId) })
  ).LoadBalancers
  await ec2.elb.createListener({
    LoadBalancerArn,
    Protocol: 'HTTP',
    Port: 80,
    DefaultActions: [{ Type: 'forward', TargetGroupArn }],
  })
  await ok('up p.yml --stack s -e size=t3.micro')
  ec2.advance(1)
  ec2.setFaults(SLOW.faults)
  const seen = watchTargets(stack)
  await ok('up p.yml --stack s -e size=t3.small --replace --yes')
  expect(seen).toEqual({ fewestHealthy: 2, cutOff: [] })
  await ok('down --stack s --yes')
  expect(ec2.leftovers().sort()).toEqual([LoadBalancerArn, TargetGroupArn])
})
