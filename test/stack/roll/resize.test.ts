import { describe, expect, test } from 'vitest'
import { tagsOf } from '../../support/ec2.ts'
import { notingStack, typesIn, watchFleet } from '../../support/roll.ts'
import { eventsIn, launch, play, project, writes } from '../../support/stack.ts'

async function upStack(instances: object) {
  const stack = await project({ 's.yml': notingStack(instances) })
  await stack.ok('up s.yml')
  return stack
}

const sizesIn = ({ ec2 }) =>
  ec2
    .regions()[0]
    .volumes.all()
    .map(({ Size }) => Size)

describe('plan', () => {
  test('names the old and the new value, and the gentlest flag', async () => {
    const disk = (volume_size: number, more = {}) => ({ device_name: 'root', ebs: { volume_size, ...more } })
    const data = { device_name: '/dev/sdf', ebs: { volume_size: 5 } }
    const { ok, write, run } = await project({ 'site.yml': play(launch('web', { volumes: [disk(10)] })) })
    await ok('up site.yml')
    await ok('plan site.yml --exit-code')
    for (const [change, flag, ...details] of [
      [{ instance_type: 't3.small' }, '--resize', 'type: t3.micro -> t3.small'],
      [{ instance_type: ['t3.small', 'm5.large'] }, '--resize', 'type: t3.micro -> t3.small or m5.large'],
      [{ instance_type: 't4g.small' }, '--replace', 'type: t3.micro -> t4g.small'],
      [{ volumes: [disk(20)] }, '--resize', 'disk: 10 GiB -> 20 GiB'],
      [{ volumes: [] }, '--replace', 'disk: 10 GiB -> 8 GiB'],
      [
        { volumes: [disk(20, { encrypted: true })] },
        '--replace',
        'disk: 10 GiB -> 20 GiB',
        'disk encrypted: false -> true',
      ],
      [{ volumes: [disk(10), data] }, '--replace', 'volume /dev/sdf: none -> 5 GiB'],
      [{ spot: true }, '--replace', 'spot: false -> true'],
      [{ zones: ['us-east-1b', 'us-east-1c'] }, '--replace', 'zone: us-east-1a -> us-east-1b or us-east-1c'],
      [{ user_data: 'hunter2' }, '--replace', expect.stringMatching(/^user_data: none -> text \w{6}$/)],
    ]) {
      write('site.yml', play(launch('web', { volumes: [disk(10)], ...change })))
      const result = await run('plan site.yml --exit-code --json')
      expect([result.exit, eventsIn(result, 'plan')[0].rows]).toMatchObject([3, [{ action: 'drift', flag, details }]])
    }
  })

  test('takes new words for the same disk for no drift, and an orphan or a gap for a difference', async () => {
    const { run, write } = await upStack({ web: { count: 2 } })
    expect((await run('plan s.yml -e disk=8 --exit-code')).exit).toBe(0)
    for (const count of [1, 3]) {
      write('s.yml', notingStack({ web: { count } }))
      expect([(await run('plan s.yml --exit-code')).exit, (await run('plan s.yml')).exit]).toEqual([3, 0])
    }
  })
})

describe('--resize', () => {
  test('changes the type of the same instances, a batch at a time', async () => {
    const stack = await upStack({ web: { count: 3 } })
    const before = await stack.ids()
    expect((await stack.ok('plan s.yml -e size=t3.small --resize --batch 1')).stdout).toMatch(
      /^Batch 3 of 3: s-web-3\nDowntime for s-web-1/m,
    )
    const fleet = watchFleet(stack)
    await stack.ok('up s.yml -e size=t3.small --resize --batch 1 --yes')
    expect([await stack.ids(), fleet]).toEqual([before, { fewestServing: 2, mostLive: 3 }])
    expect(typesIn(stack).join()).not.toContain('micro')
    expect(stack.ec2.live().flatMap((each) => tagsOf(each)['muster:rolling'] ?? [])).toEqual([])
    await stack.ok('plan s.yml -e size=t3.small --exit-code')
  })

  test('enlarges a disk without a stop, and says that no play has grown its file system', async () => {
    const stack = await upStack({ db: {} })
    const { stdout } = await stack.ok('up s.yml -e disk=30 --resize --yes')
    expect(stdout).toContain('its file system will be grown once a play logs in: s-db-1')
    expect([sizesIn(stack), stack.ec2.calls.StopInstances, stack.ec2.totals.launched]).toEqual([[30], undefined, 1])
    await stack.ok('plan s.yml -e disk=30 --exit-code')
    expect((await stack.ok('up s.yml --resize --yes')).stdout).toContain('disk: 30 GiB -> 8 GiB')
    expect(sizesIn(stack)).toEqual([30])
  })

  test.each([
    ['a spot instance', { spot: true }, 't3.small', 'spot instance'],
    ['another architecture', {}, 't4g.small', 'its image is for x86_64'],
    ['a misspelt type', {}, 't3.smal', 'no instance type t3.smal'],
  ])('refuses %s before it touches any instance', async (_, group, type, words) => {
    const stack = await upStack({ a: {}, b: group })
    const written = writes(stack.ec2.calls)
    stack.write('s.yml', notingStack({ a: { type: 't3.small' }, b: { ...group, type } }))
    expect(await stack.run('up s.yml --resize --yes')).toMatchObject({
      exit: 2,
      output: expect.stringContaining(words),
    })
    expect(writes(stack.ec2.calls)).toEqual(written)
  })

  test.each(['capacity', 'doomed'])(
    'under %s it gives the old type back, or tries the next of a list',
    async (fault) => {
      const stack = await upStack({ db: {} })
      stack.ec2.setFaults({ [fault]: ['t3.large'] })
      const result = await stack.run('up s.yml -e size=t3.large --resize --yes')
      expect(result).toMatchObject({ exit: 2, output: expect.stringContaining('its old type again') })
      expect(stack.ec2.live()).toMatchObject([{ InstanceType: 't3.micro', state: 'running' }])
      await stack.ok('up s.yml -e size=t3.large,m5.large --resize --yes')
      expect(stack.ec2.live()).toMatchObject([{ InstanceType: 'm5.large', state: 'running' }])
    },
  )

  test('beside --replace, it takes what it can mend', async () => {
    const stack = await upStack({ db: {}, web: {} })
    const db = (await stack.named('s-db-1')).InstanceId
    stack.write('s.yml', notingStack({ db: {}, web: { user_data: 'new' } }))
    await stack.ok('up s.yml -e size=t3.small --resize --replace --yes')
    expect([(await stack.named('s-db-1')).InstanceId, stack.ec2.totals.launched]).toEqual([db, 3])
    expect(typesIn(stack)).toEqual(['s-db-1 t3.small', 's-web-1 t3.small'])
  })

  test('keeps within --limit, and a failed batch stays the only one on a second try', async () => {
    const stack = await upStack({ web: { count: 2 }, db: {} })
    const resize = 'up s.yml -e size=t3.small --resize --yes --batch 1 --limit web'
    for (const _ of [1, 2]) expect((await stack.run(`${resize} -e broken=web-1`)).exit).toBe(2)
    expect(typesIn(stack)).toEqual(['s-db-1 t3.micro', 's-web-1 t3.small', 's-web-2 t3.micro'])
    expect((await stack.ok('status s.yml')).stdout).toContain('A roll is under way or unfinished at web-1')
    await stack.ok(resize)
    expect(typesIn(stack)).toEqual(['s-db-1 t3.micro', 's-web-1 t3.small', 's-web-2 t3.small'])
  })
})

test('an image that comes out empty does not turn drift into a stop', async () => {
  const site = play(launch('web', { image_id: '{{ image }}', instance_type: '{{ type }}' }))
  const { ok, run, ec2 } = await project({ 'site.yml': site })
  await ok('up site.yml --stack s -e image=debian-13 -e type=t3.micro')
  await ok('up site.yml --stack s -e image= -e type=t3.micro')
  const { exit, output } = await run('up site.yml --stack s -e image= -e type=t3.small')
  expect([exit, ec2.calls.StopInstances]).toEqual([2, undefined])
  expect(output).toContain('image_id is empty, so this task would stop web')
})
