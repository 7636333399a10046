import { readFileSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { IMAGE, tagsOf } from '../../support/ec2.ts'
import { playOf } from '../../support/local-play.ts'
import { NOTING, notingStack, typesIn, watchFleet } from '../../support/roll.ts'
import { eventsIn, launch, play, project } from '../../support/stack.ts'

const ROLL = 'up s.yml -e size=t3.small --replace --yes'

async function upStack(instances: object = { web: { count: 3 } }, more: object = {}) {
  const stack = await project({ 's.yml': notingStack(instances, more) })
  await stack.ok('up s.yml')
  return stack
}

const batchesIn = (result) =>
  eventsIn(result, 'roll').flatMap(({ state, instances }) => (state === 'done' ? [instances.join(' ')] : []))

describe('a roll', () => {
  test.each(['--replace', '--resize', '--recreate web'])(
    'with %s takes in hosts that EC2 does not list yet',
    async (flag) => {
      const stack = await upStack({ web: { count: 2 } })
      stack.ec2.setFaults({ lag: 3 })
      await stack.ok(`up s.yml -e size=t3.small --yes ${flag}`, { env: { MUSTER_EC2_LAG: '3' } })
      expect(typesIn(stack)).toEqual(['s-web-1 t3.small', 's-web-2 t3.small'])
    },
  )

  test.each([
    ['', {}, ['s-web-1 s-web-2 s-web-3'], 6],
    [' --batch 1', {}, ['s-web-1', 's-web-2', 's-web-3'], 4],
    [' --batch 70%', { batch: 1 }, ['s-web-1 s-web-2', 's-web-3'], 5],
    ['', { batch: '10%' }, ['s-web-1', 's-web-2', 's-web-3'], 4],
  ])('with "%s" and %o keeps all hosts serving, in the batches of its plan', async (flag, more, batches, mostLive) => {
    const stack = await upStack(undefined, more)
    const { stdout } = await stack.ok(`plan s.yml -e size=t3.small --replace${flag}`)
    expect(stdout.match(/(?<=^Batch \d of \d: ).*/gm)).toEqual(batches.map((names) => names.replaceAll(' ', ', ')))
    expect(stdout).toContain('No downtime')
    const fleet = watchFleet(stack)
    expect(batchesIn(await stack.ok(`${ROLL}${flag} --json`))).toEqual(batches)
    expect(fleet).toEqual({ fewestServing: 3, mostLive })
    expect(typesIn(stack)).toEqual(['s-web-1 t3.small', 's-web-2 t3.small', 's-web-3 t3.small'])
    await stack.ok('plan s.yml -e size=t3.small --exit-code')
  })

  test('stops at a failed batch, shows in status, and goes on with the same successor', async () => {
    const stack = await upStack({ web: { count: 2 } })
    const before = await stack.ids()
    const failed = await stack.run(`${ROLL} --batch 1 -e broken=web-1`)
    expect(failed).toMatchObject({ exit: 2, stdout: expect.stringContaining('Batch 1 of 2 did not finish') })
    const [successor] = (await stack.ids()).filter((id) => !before.includes(id))
    expect(await stack.ids()).toEqual([...before, successor].sort())

    const status = await stack.ok('status s.yml')
    expect(status.stdout).toMatch(new RegExp(`web-1 +${successor} .* succeeds i-`))
    expect((await stack.ok('status')).stdout).toContain('a roll is under way')
    expect((await stack.ok('inventory s.yml')).stdout).not.toContain(successor)

    rmSync(join(stack.cwd, 'configured'))
    const plain = await stack.ok('up s.yml -e size=t3.small --prune --yes')
    expect(plain.stdout).toContain(`unfinished roll: ${successor}`)
    expect(readFileSync(join(stack.cwd, 'configured'), 'utf8').trim().split('\n').sort()).toEqual(before)

    stack.write('s.yml', notingStack({ web: { count: 2, tags: { added: 'meanwhile' } } }))
    await stack.ok(ROLL)
    await stack.ok('plan s.yml -e size=t3.small --exit-code')
    expect([stack.ec2.totals.launched, (await stack.ids()).includes(successor)]).toEqual([4, true])
    expect(typesIn(stack)).toEqual(['s-web-1 t3.small', 's-web-2 t3.small'])
    expect((await stack.ok('status s.yml')).stdout).not.toContain('roll')
  })

  test('leaves a successor that is an orphan once the file is put back', async () => {
    const stack = await upStack({ web: {} })
    const before = await stack.ids()
    await stack.run(`${ROLL} -e broken=web-1`)
    expect((await stack.ok('up s.yml --replace --yes')).stdout).toContain('orphan')
    await stack.ok('up s.yml --prune --yes')
    expect(await stack.ids()).toEqual(before)
  })

  test('discards a successor that the file no longer describes before it launches another', async () => {
    const stack = await upStack({ web: {} })
    await stack.run(`${ROLL} -e broken=web-1`)
    const fleet = watchFleet(stack)
    const result = await stack.ok('up s.yml -e size=t3.medium --replace --yes --json')
    expect(eventsIn(result, 'removing')[0].resources).toHaveLength(2)
    expect([typesIn(stack), fleet]).toEqual([['s-web-1 t3.medium'], { fewestServing: 1, mostLive: 2 }])
  })

  test('under --down-on-failure loses only the successors of the failed batch', async () => {
    const stack = await upStack({ web: { count: 2 } })
    const breaking = {
      assert: { that: "inventory_hostname != 'web-2' or instance_id in lookup('file', 'configured')" },
    }
    stack.write(
      's.yml',
      notingStack({ web: { count: 2 } }, { plays: [{ ...NOTING, tasks: [breaking, ...NOTING.tasks] }] }),
    )
    expect((await stack.run(`${ROLL} --batch 1 --down-on-failure`)).exit).toBe(2)
    expect(typesIn(stack)).toEqual(['s-web-1 t3.small', 's-web-2 t3.micro'])
  })

  test('asks once, and changes nothing after a no', async () => {
    const stack = await upStack()
    const command = 'up s.yml -e size=t3.small --replace --batch 1'
    expect(await stack.answering('n', command)).toMatchObject({ questions: 1 })
    expect(stack.ec2.totals.launched).toBe(3)
    const agreed = await stack.answering('y', command)
    expect(agreed).toMatchObject({ exit: 0, questions: 1, output: expect.stringContaining('Batch 3 of 3 is done') })
  })

  test('changes each slot once, though the file comes out differently each time', async () => {
    const stack = await upStack({ web: { count: 2, user_data: '{{ 1000000000 | random }}' } })
    await stack.ok('up s.yml --replace --yes --batch 1')
    expect([stack.ec2.totals.launched, stack.ec2.live().length]).toEqual([4, 2])
  })
})

describe('at the quota', () => {
  test('the batches get smaller', async () => {
    const stack = await upStack()
    stack.ec2.setFaults({ quota: 4 })
    const fleet = watchFleet(stack)
    expect((await stack.ok(ROLL)).stdout).toContain('room for 1 at a time')
    expect([typesIn(stack).join().includes('micro'), fleet]).toEqual([false, { fewestServing: 3, mostLive: 4 }])
  })

  test('with no room at all, --destroy-first is named, and its plan says what it costs', async () => {
    const stack = await upStack()
    const before = await stack.ids()
    stack.ec2.setFaults({ quota: 3 })
    expect(await stack.run(ROLL)).toMatchObject({ exit: 2, output: expect.stringContaining('--destroy-first') })
    expect((await stack.run('up s.yml -e size=t3.smal --replace --destroy-first --yes')).exit).toBe(2)
    expect(await stack.ids()).toEqual(before)
    const { stdout } = await stack.ok('plan s.yml -e size=t3.small --replace --destroy-first')
    expect(stdout).toContain('Downtime for s-web-1, s-web-2, s-web-3')
    const fleet = watchFleet(stack)
    await stack.ok(`${ROLL} --destroy-first --batch 1`)
    expect([typesIn(stack).join().includes('micro'), fleet]).toEqual([false, { fewestServing: 2, mostLive: 3 }])
  })

  test('running a failed --destroy-first again takes no more hosts down', async () => {
    const stack = await upStack()
    const fleet = watchFleet(stack)
    for (const _ of [1, 2]) expect((await stack.run(`${ROLL} --destroy-first --batch 1 -e broken=web-1`)).exit).toBe(2)
    expect(typesIn(stack)).toEqual(['s-web-1 t3.small', 's-web-2 t3.micro', 's-web-3 t3.micro'])
    await stack.ok(`${ROLL} --destroy-first --batch 1`)
    expect([typesIn(stack).join().includes('micro'), fleet.fewestServing]).toEqual([false, 2])
  })

  test('has a plan that shows an unfinished host in a batch of its own', async () => {
    const stack = await upStack()
    await stack.run(`${ROLL} --destroy-first --batch 1 -e broken=web-1`)
    const flags = 's.yml -e size=t3.medium --replace --destroy-first --batch 2 --json'
    const { rows } = eventsIn(await stack.ok(`plan ${flags}`), 'plan')[0]
    expect(rows.filter(({ action }) => action === 'replace').map(({ batch }) => batch)).toEqual([1, 2, 2])
    expect(batchesIn(await stack.ok(`up ${flags} --yes`))).toEqual(['s-web-1', 's-web-2 s-web-3'])
  })
})

describe('--recreate', () => {
  test('replaces the hosts that it names, once, and no others', async () => {
    const stack = await upStack({ web: { count: 2 }, db: {} })
    const before = await stack.ids()
    const kept = (await stack.named('s-web-1')).InstanceId
    const result = await stack.ok(['up', 's.yml', '--recreate', 'all:!web-1', '--batch', '1', '--yes', '--json'])
    expect(batchesIn(result)).toEqual(['s-db-1', 's-web-2'])
    expect((await stack.ids()).filter((id) => before.includes(id))).toEqual([kept])
  })

  test('a mistake in the flags is an error before anything is launched', async () => {
    const stack = await upStack({ web: {} })
    for (const [flags, words] of [
      [['--recreate', 'web,wbe'], '"wbe", which matches no host'],
      [['--recreate', 'all:!wbe-1'], 'excludes "wbe-1"'],
      [['--recreate', ''], '--recreate is empty'],
      [['--batch', '1'], '--batch needs'],
      [['--replace', '--batch', '0'], 'a count from 1'],
      [['--replace', '--batch', '120%'], 'a count from 1'],
      [['--resize', '--destroy-first'], '--destroy-first needs'],
    ]) {
      expect(await stack.run(['up', 's.yml', '--yes', ...flags])).toMatchObject({
        exit: 1,
        stderr: expect.stringContaining(words),
      })
    }
    expect((await stack.run('up s.yml --recreate web')).stderr).toContain('--yes')
    expect(stack.ec2.totals.launched).toBe(1)
  })
})

test('a protected host is not replaced, pruned or taken down without --force', async () => {
  const stack = await upStack({ web: {}, db: { protect: true } })
  const db = (await stack.named('s-db-1')).InstanceId
  expect((await stack.ok(ROLL)).stdout).toContain('Not replaced, being protected without --force: s-db-1')
  expect((await stack.run('up s.yml --recreate db --yes')).exit).toBe(2)
  expect(await stack.ids()).toContain(db)
  await stack.ok(`${ROLL} --force`)
  expect(typesIn(stack)).toEqual(['s-db-1 t3.small', 's-web-1 t3.small'])

  stack.write('s.yml', notingStack({ web: {} }))
  expect((await stack.ok('up s.yml --prune --yes')).stdout).toContain('it is protected')
  expect(await stack.run('down --stack s --yes')).toMatchObject({ exit: 2, stdout: expect.stringContaining('--force') })
  expect(await stack.names()).toEqual(['s-db-1'])
  stack.write('s.yml', notingStack({ db: {} }))
  await stack.ok('up s.yml')
  await stack.ok('down s.yml --yes')
  expect(stack.ec2.leftovers()).toEqual([])
})

describe('in a playbook', () => {
  const adding = {
    add_host: { name: 'web-{{ at + 1 }}', ansible_host: '{{ item.address }}', instance_id: '{{ item.id }}' },
    loop: '{{ made | instances }}',
    loop_control: { index_var: 'at' },
  }
  const site = (launching: object, ...tasks: object[]) =>
    JSON.stringify([playOf('localhost', [{ ...launching, register: 'made' }, ...tasks, adding]), NOTING])
  const type = { instance_type: "{{ size | default('t3.micro') }}" }
  const [UP, REPLACE] = ['up site.yml --stack s', 'site.yml --stack s -e size=t3.small --replace']

  test.each([
    ['count', launch('web', { ...type, count: 2 })],
    ['exact_count', launch('web', { ...type, exact_count: 2 })],
    [
      'the old module',
      {
        ec2: {
          ...type,
          image: IMAGE,
          exact_count: 2,
          count_tag: { Name: 'web' },
          instance_tags: { Name: 'web' },
          wait: true,
        },
      },
    ],
  ])('%s sees one instance a slot all through a roll', async (_, launching) => {
    const counting = [
      { ec2_instance_info: { filters: { 'instance-state-name': 'running' } }, register: 'all' },
      { assert: { that: 'all.instances | length == 2' } },
    ]
    const stack = await project({ 'site.yml': site(launching, ...counting) })
    await stack.ok(UP)
    const fleet = watchFleet(stack)
    expect((await stack.run(`up ${REPLACE} --yes --batch 1 -e broken=web-1`)).exit).toBe(2)
    await stack.ok(`${UP} -e size=t3.small`)
    expect(stack.ec2.live()).toHaveLength(3)
    await stack.ok(`up ${REPLACE} --yes --batch 1`)
    expect([typesIn(stack), fleet]).toEqual([['web t3.small', 'web t3.small'], { fewestServing: 2, mostLive: 3 }])
  })

  test.each([
    ['a fixed address', { network: { private_ip_address: 'FIXED' } }, [], 'only one instance can have 127.', 1],
    ['a volume', {}, [{ ec2_vol: { instance: '{{ made.instance_ids[0] }}', volume_size: 1 } }], 'can have vol-', 1],
    [
      'an Elastic IP',
      {},
      [{ ec2_eip: { device_id: '{{ made.instance_ids[0] }}' } }],
      'moves traffic before the plays',
      2,
    ],
  ])('the plan says that %s means downtime', async (_, more, tasks, words, mostLive) => {
    const stack = await project()
    const [{ CidrBlock }] = (
      await stack.ec2.client.describeSubnets({ Filters: [{ Name: 'availability-zone', Values: ['us-east-1a'] }] })
    ).Subnets
    stack.write(
      'site.yml',
      site(launch('web', { ...type, ...more }), ...tasks).replace('FIXED', CidrBlock.replace(/0\/\d+$/, '50')),
    )
    await stack.ok(UP)
    const { stdout } = await stack.ok(`plan ${REPLACE}`)
    expect(stdout).toMatch(new RegExp(`^Downtime for web: .*${words}`, 'm'))
    const fleet = watchFleet(stack)
    await stack.ok(`up ${REPLACE} --yes`)
    expect([typesIn(stack), fleet.mostLive]).toEqual([['web t3.small'], mostLive])
    await stack.ok(`plan ${REPLACE} --exit-code`)
  })

  test('a successor that EC2 takes back costs nothing, though its task did not wait', async () => {
    const stack = await project({ 'site.yml': play(launch('web', { ...type, wait: false })) }, { bootSeconds: 3 })
    await stack.ok(UP)
    stack.ec2.setFaults({ doomed: ['t3.small'] })
    expect(await stack.run(`up ${REPLACE} --yes`)).toMatchObject({
      exit: 2,
      output: expect.stringContaining('Volume limit'),
    })
    expect(typesIn(stack)).toEqual(['web t3.micro'])
  })

  test('hosts from an inventory are configured before their predecessors go, or the roll stops', async () => {
    const plays = JSON.stringify([
      playOf('localhost', [launch('web', { ...type, user_data: '{{ 1000000000 | random }}' })]),
      NOTING,
    ])
    const stack = await project({ 'site.yml': plays, 'aws_ec2.yml': 'plugin: aws_ec2\nregions: [us-east-1]\n' })
    await stack.ok(UP)
    await stack.ok(`${UP} -i aws_ec2.yml`)
    const fleet = watchFleet(stack)
    await stack.ok(`up ${REPLACE} --yes -i aws_ec2.yml`)
    expect([typesIn(stack), fleet.fewestServing]).toEqual([['web t3.small'], 1])

    const { InstanceId, PublicIpAddress } = await stack.named('web')
    stack.write('hosts', `${PublicIpAddress} instance_id=${InstanceId}\n`)
    expect(await stack.run(`${UP} --replace --yes -i hosts`)).toMatchObject({
      exit: 2,
      stderr: expect.stringContaining('did not become a host'),
    })
    expect(await stack.ids()).toContain(InstanceId)
  })

  test('--recreate goes by its hosts, and a mistyped one launches nothing', async () => {
    const stack = await project({ 'site.yml': site(launch('web', { count: 2 })) })
    await stack.ok(UP)
    const [first] = stack.ec2.live()
    expect((await stack.run(`${UP} --recreate web-2,wbe-1 --yes`)).exit).toBe(1)
    await stack.ok(`${UP} --recreate web-2 --yes`)
    expect([stack.ec2.totals.launched, stack.ec2.live().map(({ id }) => id === first.id)]).toEqual([3, [true, false]])
  })

  test("exact_count spares a successor that is listed only after the run's start", async () => {
    const stack = await project({ 'site.yml': site(launch('web', { ...type, exact_count: 1 })) })
    await stack.ok(UP)
    await stack.run(`up ${REPLACE} --yes -e broken=web-1`)
    const { instances } = stack.ec2.regions()[0]
    const successor = instances.all()[1]
    const { Tags } = successor
    successor.Tags = []
    stack.ec2.whenCalled('DescribeInstances', () => Object.assign(successor, { Tags }))
    await stack.ok(`${UP} -e size=t3.small`)
    expect(stack.ec2.live()).toHaveLength(2)
  })

  test('a lowered exact_count takes the successor with its predecessor', async () => {
    const stack = await project({ 'site.yml': site(launch('web', { ...type, exact_count: '{{ n | default(2) }}' })) })
    await stack.ok(UP)
    await stack.run(`up ${REPLACE} --yes -e broken=web-1`)
    await stack.ok(`${UP} -e size=t3.small -e n=1`)
    expect(stack.ec2.live().map((each) => tagsOf(each)['muster:slot'].at(-1))).toEqual(['1', '1'])
  })
})
