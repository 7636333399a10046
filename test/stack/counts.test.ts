import { expect, test } from 'vitest'
import { IMAGE, tagsOf } from '../support/ec2.ts'
import { launch, play, project } from '../support/stack.ts'

test("a stack file's count or size that is no whole number stops up at its line, before anything is done", async () => {
  const file =
    'stack: s\nssh_from: 10.0.0.1\nwait: false\ninstances:\n  web:\n    count: "{{ n }}"\n    disk: "{{ gib | default(omit) }}"\n  db: {count: "{{ m | default(1) | int }}"}\n'
  const { ec2, ok, run, write, ids } = await project({ 's.yml': file })
  await ok('up s.yml -e n=2')
  const [before, calls] = [await ids(), ec2.totals.calls]
  const wrong = [
    [{ n: '' }, /^s.yml:6:\d+ +count is empty/],
    [{ n: null }, /^s.yml:6:\d+ +count is empty/],
    [{ n: 'two' }, /^s.yml:6:\d+ +count must be a whole number/],
    [{ n: 1.5 }, /^s.yml:6:\d+ +count must be a whole number/],
    [{ n: false }, /^s.yml:6:\d+ +count must be a whole number/],
    [{ n: -1 }, /^s.yml:6:\d+ +count must be 0 or more/],
    [{ n: 1e9 }, /^s.yml:6:\d+ +count must be at most/],
    [{}, /^s.yml:6:\d+ +"n" is undefined/],
    [{ n: 2, gib: '20G' }, /^s.yml:7:\d+ +disk must be a whole number/],
    [{ n: 2, gib: null }, /^s.yml:7:\d+ +disk is empty/],
    [{ n: 2, m: '' }, /^s.yml:8:\d+ +count is 0 only because '' is no number/],
  ] as const
  for (const [values, message] of wrong) {
    const result = await run(['up', 's.yml', '--prune', '--replace', '--yes', '-e', JSON.stringify(values)])
    expect(result).toMatchObject({ exit: 1, stderr: expect.stringMatching(message) })
  }
  expect(ec2.totals.calls).toBe(calls)

  write('expanded.yml', (await ok('plan s.yml --expand')).stdout)
  expect((await run('up expanded.yml --stack s --prune --yes -e n=')).output).toContain('must be a whole number')
  expect(await ids()).toEqual(before)
  await ok('up s.yml --prune --yes -e n=0')
  expect(await ids()).toHaveLength(1)
})

test.each(['up --stack s', 'run'])(
  'under %s, exact_count is not the 0 that int makes of an empty variable',
  async (command) => {
    const { ok, run, ids } = await project({
      'site.yml': JSON.stringify([
        { ...JSON.parse(play(launch('web', { exact_count: '{{ wanted }}' })))[0], vars: { wanted: '{{ n | int }}' } },
      ]),
    })
    await ok(`${command} site.yml -e n=2`)
    expect(await run(`${command} site.yml -e n=`)).toMatchObject({
      exit: 2,
      output: expect.stringContaining('is no number'),
    })
    expect(await ids()).toHaveLength(2)
    await ok(`${command} site.yml -e n=0`)
    expect(await ids()).toEqual([])
  },
)

test('a null count prunes nothing', async () => {
  const { ok, ids } = await project({ 'site.yml': play(launch('web', { count: '{{ n }}' })) })
  await ok('up site.yml --stack s -e n=3')
  expect((await ok('up site.yml --stack s -e {"n":null} --prune --yes')).stderr).toMatch(
    /count is null[\s\S]*not pruned/,
  )
  expect(await ids()).toHaveLength(3)
})

test('names of any length that EC2 takes launch once, and keep their ordinals', async () => {
  const names = [186, 190, 198, 199, 200, 201, 255].flatMap((length) => [
    'n'.repeat(length),
    `?${'q'.repeat(length - 2)}`,
  ])
  const { ec2, ok, live } = await project({
    'site.yml': play(
      launch('{{ item }}', {}, { loop: [...names, `${'e'.repeat(199)}🙂`] }),
      launch('c'.repeat(230), { exact_count: '{{ n }}' }),
    ),
  })
  await ok('up site.yml --stack s -e n=3')
  await ok('up site.yml --stack s -e n=1 --prune --yes')
  expect([ec2.totals.launched, (await live()).length]).toEqual([names.length + 4, names.length + 2])
  expect((await live()).map(tagsOf).find(({ Name }) => Name.startsWith('c'))['muster:slot']).toMatch(/#1$/)
})

test.each([
  ['is never listed', { lag: 3600 }, undefined, /was launched as i-\w+, but EC2 does not list it/],
  [
    'loses its slot tag',
    {},
    (instance) =>
      instance.Tags.splice(
        instance.Tags.findIndex(({ Key }) => Key === 'muster:slot'),
        1,
      ),
    /its tag muster:slot is not/,
  ],
  [
    'is terminated at once',
    {},
    (instance, client) => client.terminateInstances({ InstanceIds: [instance.id] }),
    /was terminated/,
  ],
])('an instance that %s is not launched again', async (_, faults, meddle, message) => {
  const { ec2, run } = await project({ 'site.yml': play(launch('web')) }, { faults }, { MUSTER_EC2_LAG: '0.1' })
  ec2.onCall(async ({ action, moment }) => {
    if (action === 'RunInstances' && moment === 'after')
      await meddle?.(ec2.regions()[0].instances.all().at(-1), ec2.client)
  })
  expect(await run('up site.yml')).toMatchObject({ exit: 2, output: expect.stringMatching(message) })
  expect(ec2.totals.launched).toBe(1)
})

test("a tag's key alone terminates only what carries the task's tags", async () => {
  const old = (more: object) => ({
    ec2: { image: IMAGE, type: 't3.micro', count_tag: 'Name', exact_count: 1, ...more },
  })
  const absent = (filters: object, more = {}) => ({ ec2_instance: { state: 'absent', filters, ...more } })
  const { run, write, names, bystander } = await project()
  for (const Name of ['billing', 'mail', 'web', 'web']) await bystander({ Name })
  const after = async (task: object, command = 'run') => {
    write('site.yml', play(task))
    return { ...(await run(`${command} site.yml`)), names: await names() }
  }
  const spared = { names: ['billing', 'mail', 'web', 'web'], output: expect.stringContaining("a tag's key alone") }
  expect(await after(old({}))).toMatchObject({ ...spared, exit: 0 })
  expect(await after(launch('other', { filters: { 'tag-key': 'Name' }, exact_count: 1 }))).toMatchObject(spared)
  expect(await after(absent({ 'tag-key': 'Name' }))).toMatchObject({ ...spared, exit: 2 })
  expect(await after(absent({ 'tag:Name': '*', 'instance-type': 't3.micro' }))).toMatchObject({ ...spared, exit: 2 })
  expect((await after(old({ instance_tags: { Name: 'web' } }))).names).toEqual(['billing', 'mail', 'web'])
  expect((await after(absent({ 'tag-key': 'Name' }, { name: 'mail' }))).names).toEqual(['billing', 'web'])
})

test("in a stack, a tag's key alone does not take over the other tasks' instances", async () => {
  const counted = { image: IMAGE, type: 't3.micro', count_tag: 'Name', exact_count: 1, instance_tags: { Name: 'web' } }
  const { ok, names } = await project({ 'site.yml': play(launch('db'), launch('mail'), { ec2: counted }) })
  await ok('up site.yml')
  expect(await names()).toEqual(['db', 'mail', 'web'])
})

test('what a task removes is listed first', async () => {
  const { ok, ids } = await project({ 'site.yml': play(launch('web', { exact_count: '{{ n }}' })) })
  await ok('up site.yml --stack s -e n=1')
  const [id] = await ids()
  expect((await ok('up site.yml --stack s -e n=0')).stdout).toMatch(
    new RegExp(`To be removed.*\n- +instance +web +${id}`),
  )
})
