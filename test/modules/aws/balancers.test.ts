import { expect, test } from 'vitest'
import { CERTIFICATE } from '../../support/production.ts'
import { check, eventsIn, launch, play, project, refused, step, writes } from '../../support/stack.ts'

const SET_UP = [
  { ec2_vpc_subnet_info: {}, register: 'all' },
  {
    set_fact: {
      vpc: '{{ all.subnets[0].vpc_id }}',
      ids: "{{ all.subnets | sort(attribute='availability_zone') | map(attribute='id') }}",
    },
  },
]

const group = (name: string, more = {}) => ({
  elb_target_group: { name, state: 'present', protocol: 'http', port: 80, vpc_id: '{{ vpc }}', ...more },
})
const forward = (TargetGroupName: string) => [{ Type: 'forward', TargetGroupName }]
const rule = (Priority: number, path: string, to: string) => ({
  Priority,
  Conditions: [{ Field: 'path-pattern', Values: [path] }],
  Actions: forward(to),
})
const http = (more = {}) => ({ Protocol: 'HTTP', Port: 80, DefaultActions: forward('one'), ...more })
const balancer = (listeners: object[], more = {}) => ({
  elb_application_lb: { name: 'front', subnets: '{{ ids[:2] }}', security_groups: [], listeners, ...more },
})

/** It changes once, and then has nothing to do. */
const settles = (task: object, ...that: string[]) => [
  ...step(task, 'r is changed', ...that),
  ...step(task, 'r is not changed'),
]

test('load balancers and target groups converge on each change, and go when told', async () => {
  const Certificates = ['', '2', '3'].map((suffix) => ({ CertificateArn: CERTIFICATE + suffix }))
  const secure = (count: number) => http({ Protocol: 'HTTPS', Port: 443, Certificates: Certificates.slice(0, count) })
  const weighted = [
    {
      Type: 'forward',
      ForwardConfig: { TargetGroups: ['one', 'two'].map((TargetGroupName) => ({ TargetGroupName, Weight: 1 })) },
    },
  ]
  const target = (more) => ({
    elb_target: { target_group_name: 'one', target_id: '{{ made.instance_ids[0] }}', ...more },
  })
  const { ec2, ok } = await project({
    'p.yml': play(
      ...SET_UP,
      launch('web', {}, { register: 'made' }),
      ...settles(group('one', { tags: { a: 'b' } }), "r.tags == {'a': 'b'}"),
      ...settles(
        group('one', { health_check_path: '/up', successful_response_codes: '200-299', stickiness_enabled: true }),
        "r.stickiness_enabled == 'true'",
      ),
      ...settles(group('two', { targets: [{ Id: '{{ made.instance_ids[0] }}', Port: 81 }] })),
      ...settles(group('two')),
      ...settles(
        balancer([http({ Rules: [rule(1, '/a', 'two'), rule(2, '/b', 'two')] })], { wait: true }),
        "r.state.code == 'active'",
      ),
      ...settles(
        balancer([http({ Rules: [rule(2, '/c', 'two')] })]),
        "r.listeners[0].rules | map(attribute='priority') == ['2', 'default']",
      ),
      ...settles(
        balancer([http({ DefaultActions: weighted }), secure(3)], { idle_timeout: 5, subnets: '{{ ids }}' }),
        'r.availability_zones | length == 3',
      ),
      ...settles(
        balancer([secure(2)]),
        "r.listeners | map(attribute='port') == [443]",
        "r.idle_timeout_timeout_seconds == '5'",
      ),
      ...settles(
        target({ state: 'present', target_status: 'healthy' }),
        "r.target_health_descriptions.target_health.state == 'healthy'",
      ),
      ...step(
        { elb_target_facts: { instance_id: '{{ made.instance_ids[0] }}' } },
        'r.instance_target_groups | length == 1',
      ),
      ...step({ elb_application_lb_facts: { names: ['front'] } }, 'r.load_balancers[0].listeners | length == 1'),
      ...step({ elb_network_lb_info: {} }, 'r.load_balancers == []'),
      ...step({ elb_target_group_facts: { names: ['none'] } }, 'r.target_groups == []'),
      ...settles(target({ state: 'absent', target_status: 'unused' })),
      ...refused({ elb_target_group: { name: 'one', state: 'absent' } }, 'in use'),
      ...settles({ elb_application_lb: { name: 'front', state: 'absent' } }),
      ...['one', 'two'].flatMap((name) => settles({ elb_target_group: { name, state: 'absent' } })),
    ),
  })
  await ok('run p.yml')
  expect([...ec2.balancers(), ...ec2.targetGroups()]).toEqual([])
})

test('mistakes are refused before anything is made or changed', async () => {
  const { ec2, ok } = await project({
    'p.yml': play(
      ...SET_UP,
      group('one'),
      ...refused(group('one', { port: 81 }), 'cannot be changed so: Port: 80 -> 81'),
      ...refused(group('under_score'), 'cannot be a name'),
      ...refused(balancer([http({ DefaultActions: forward('uno') })]), 'there is no target group'),
      ...refused(balancer([http()], { subnets: '{{ ids[:1] }}' }), 'two zones or more'),
      ...refused(balancer([http({ Protocol: 'HTTPS' })]), 'needs Certificates'),
      ...refused(balancer([http(), http()]), 'two listeners have the port 80'),
    ),
  })
  await ok('run p.yml')
  expect(writes(ec2.calls)).toEqual({ CreateTargetGroup: 1 })
})

test("a plan foresees them, --prune takes what the file drops, and another's load balancer keeps its listeners", async () => {
  const network = {
    elb_network_lb: {
      name: 'pipe',
      subnets: '{{ ids[:1] }}',
      listeners: [{ Protocol: 'TCP', Port: 1, DefaultActions: forward('raw') }],
    },
  }
  const { ec2, ok, run, write } = await project({
    'p.yml': play(
      ...SET_UP,
      group('raw', { protocol: 'tcp' }),
      network,
      { elb_network_lb_info: { names: 'pipe' }, register: 'r' },
      check('r.load_balancers[0].dns_name'),
    ),
    'theirs.yml': play(...SET_UP, group('one'), balancer([http()])),
  })
  const rows = async (command: string) =>
    eventsIn(await ok(`${command} --stack s --json`), 'plan')[0].rows.map(({ action, name }) => `${action} ${name}`)
  expect(await rows('plan p.yml')).toEqual(['create raw', 'create pipe'])
  await ok('up p.yml --stack s')
  expect((await run('up p.yml --stack other')).exit).toBe(0)
  write('gone.yml', play({ elb_network_lb: { name: 'pipe', state: 'absent' } }))
  expect((await run('up gone.yml --stack other')).output).toContain('belongs to the stack "s"')

  await ok('run theirs.yml')
  write('p.yml', play(...SET_UP, balancer([http({ Port: 81 })])))
  expect((await rows('plan p.yml --prune')).sort()).toEqual(['change front', 'prune pipe', 'prune raw'])
  expect((await ok('up p.yml --stack s --prune --yes')).stderr).toContain('this is not done: stop listening on port 80')
  expect(ec2.balancers().map(({ listeners }) => listeners.map(({ Port }) => Port))).toEqual([[80, 81]])
})
