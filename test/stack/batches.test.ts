import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { batchSlotsOf, batchTag } from '../../src/aws/ec2/batch-tag.ts'
import { IMAGE, tagsOf } from '../support/ec2.ts'
import { check, eventsIn, launch, play, project, stackFile } from '../support/stack.ts'

const slotsIn = ({ ec2 }) => new Set(ec2.live().map((each) => tagsOf(each)['muster:slot']))

test("a batch's tag gives back its slots", () => {
  const numbers = fc.uniqueArray(fc.integer({ min: 1, max: 40 }), { minLength: 1, maxLength: 40, size: 'max' })
  const property = fc.property(numbers, (some) => {
    const sorted = some.toSorted((a, b) => a - b)
    const Tags = [{ Key: 'muster:slots', Value: batchTag('a 1-*#1', sorted) }]
    expect(batchSlotsOf({ Tags })).toEqual(sorted.map((number) => `a 1-${number}#1`))
  })
  fc.assert(property, { seed: 1 })
  expect(batchTag('web#*', [1, 2, 3, 5, 7, 8])).toBe('1-3,5,7-8 web#*')
})

describe('like instances go in one call for each hundred', () => {
  test("a group's, which are then named in one call each, with their disks", async () => {
    const named = [
      { ec2_instance_info: { filters: { 'tag:Name': 's-web-*' } }, register: 'r' },
      check('r.instances | length == 115'),
    ]
    const plays = [{ hosts: 'localhost', gather_facts: false, tasks: named }]
    const stack = await project({ 's.yml': stackFile({ web: { count: 115 }, db: { count: 2 } }, { plays }) })
    await stack.ok('up s.yml')
    await stack.ok('up s.yml')
    expect(stack.ec2.calls).toMatchObject({ RunInstances: 4, CreateTags: 115 })
    expect([new Set(await stack.names()).size, slotsIn(stack).size]).toEqual([117, 117])
    const last = await stack.named('s-web-115')
    expect(tagsOf(last)).toMatchObject({
      'muster:host': 'name=web-115 user=ubuntu',
      'muster:slots': '101-115 s-web-*#1',
    })
    expect(tagsOf(stack.ec2.regions()[0].volumes.peek(last.BlockDeviceMappings[0].Ebs.VolumeId)).Name).toBe('s-web-115')
  })

  test.each([
    ['count', launch('web', { count: '{{ n }}' })],
    ['exact_count', launch('web', { exact_count: '{{ n }}' })],
    ['the old module', { ec2: { image: IMAGE, count: '{{ n }}', instance_tags: { Name: 'web' } } }],
  ])("a task's, by %s", async (_, task) => {
    const stack = await project({ 'site.yml': play(task) })
    for (const n of [2, 30, 30]) await stack.ok(`up site.yml --stack s -e n=${n}`)
    expect([stack.ec2.calls.RunInstances, slotsIn(stack).size]).toEqual([3, 30])
    await stack.ok('up site.yml --stack s -e n=3 --prune --yes')
    expect([...slotsIn(stack)].map((slot) => slot.split('#')[1]).sort()).toEqual(['1', '2', '3'])
  })
})

test('gaps that one tag cannot list are split over calls', async () => {
  const stack = await project({ 'site.yml': play(launch('n'.repeat(190), { count: 60 })) })
  await stack.ok('up site.yml')
  const odd = stack.ec2.live().filter(({ AmiLaunchIndex }) => AmiLaunchIndex % 2)
  await stack.ec2.client.terminateInstances({ InstanceIds: odd.map(({ id }) => id) })
  await stack.ok('up site.yml')
  expect([stack.ec2.totals.launched, slotsIn(stack).size]).toEqual([90, 60])
  expect(stack.ec2.calls.RunInstances).toBeLessThan(13)
})

test('hosts whose settings differ by their number keep them', async () => {
  const stack = await project({ 's.yml': stackFile({ web: { count: 12, user_data: 'number {{ item.1 }}' } }) })
  await stack.ok('up s.yml')
  const texts = stack.ec2.live().map((each) => `${tagsOf(each).Name} ${atob(each.userData)}`)
  expect(texts.filter((text) => /^s-web-(\d+) number \1$/.test(text))).toHaveLength(12)
})

test('a policy that demands a Name in the launch gets single launches', async () => {
  const stack = await project({ 's.yml': stackFile({ web: { count: 12 } }) }, { faults: { requiredTag: 'Name' } })
  await stack.ok('up s.yml')
  expect([new Set(await stack.names()).size, stack.ec2.calls.RunInstances]).toEqual([12, 13])
})

test('instances that are never named are still known by their names, and go with the stack', async () => {
  const stack = await project({ 's.yml': stackFile({ web: { count: 12 } }) }, { faults: { denied: ['CreateTags'] } })
  expect((await stack.ok('up s.yml')).stderr).toContain('is not recorded in full')
  await stack.ok('plan s.yml --exit-code')
  expect(eventsIn(await stack.ok('status s.yml --json'), 'stack')[0].hosts.at(-1).name).toBe('web-12')
  await stack.ok('down s.yml --yes')
  expect([stack.ec2.totals.launched, stack.ec2.leftovers()]).toEqual([12, []])
})

test('two ups that see different gaps collide, and launch each slot once', async () => {
  const stack = await project(
    { 's.yml': stackFile({ web: { count: '{{ n }}' } }) },
    { faults: { lag: 0.3 } },
    { MUSTER_EC2_LAG: '1' },
  )
  await stack.ok('up s.yml -e n=1')
  let release: () => void
  const unhook = stack.ec2.onCall(({ action, moment }) => {
    if (action !== 'RunInstances' || moment !== 'before') return undefined
    if (!release) return new Promise<void>((resolve) => (release = resolve))
    unhook()
    return release()
  })
  await Promise.all([20, 40].map((n) => stack.ok(`up s.yml -e n=${n}`)))
  expect([stack.ec2.totals.launched, new Set(await stack.names()).size]).toEqual([40, 40])
})

describe('spent tokens do not pile up', () => {
  test.each([
    ['a stack file', stackFile({ web: {}, many: { count: 11 } }), {}],
    ['a playbook that owns nothing else', play(launch('web'), launch('many', { count: 11 })), {}],
    [
      'the same, where a dead token is an error',
      play(launch('web'), launch('many', { count: 11 })),
      { deadTokenError: true },
    ],
  ])('for %s', async (_, file, faults) => {
    const { ec2, ok } = await project(
      { 's.yml': file },
      { faults: { ...faults, deadListed: 0.2 } },
      { MUSTER_EC2_LAG: '0.1' },
    )
    const calls = []
    for (let cycle = 0; cycle < 5; cycle++) {
      const before = ec2.calls.RunInstances ?? 0
      await ok('up s.yml --stack s')
      calls.push(ec2.calls.RunInstances - before)
      await ok('down --stack s --yes')
      ec2.advance(1)
    }
    expect([calls, ec2.totals.launched]).toEqual([[2, 4, 4, 4, 4], 60])
  })
})
