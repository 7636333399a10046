import { once } from 'node:events'
import { existsSync, readdirSync, writeFileSync } from 'node:fs'
import { createServer } from 'node:http'
import { join } from 'node:path'
import { json } from 'node:stream/consumers'
import { expect, onTestFinished, test } from 'vitest'
import { offerOf } from '../../src/aws/pricing/hourly-price.ts'
import { folder } from '../support/cli.ts'
import { eventsIn, project, stackFile } from '../support/stack.ts'

const product = (USD: string) =>
  JSON.stringify({ terms: { OnDemand: { a: { priceDimensions: { b: { unit: 'Hrs', pricePerUnit: { USD } } } } } } })

const PRICES = {
  't3.micro': ['0.0104000000', '0.0000000000'],
  't3.large': ['0.0832000000'],
  't3.small': ['0.02', '0.03'],
}

/** A stack, and a Price List that gives each answer that `state.answer` says. */
async function priced(instances: object, faults = {}) {
  const state = { asked: [], answer: 'prices' }
  const server = createServer(async (request, response) => {
    const { Filters } = await json(request)
    const filters = Object.fromEntries(Filters.map(({ Field, Value }) => [Field, Value]))
    state.asked.push({ ...filters, signedFor: /\/([\w-]+)\/pricing\//.exec(request.headers.authorization)[1] })
    if (state.answer === 'silence') return
    if (state.answer === 'denial') return response.writeHead(400).end('{"__type": "AccessDeniedException"}')
    const PriceList = state.answer === 'nonsense' ? ['{'] : (PRICES[filters.instanceType] ?? []).map(product)
    response.end(JSON.stringify({ PriceList }))
  }).listen(0, '127.0.0.1')
  await once(server, 'listening')
  onTestFinished(() => void server.close().closeAllConnections())
  const cache = folder()
  const env = { AWS_ENDPOINT_URL_PRICING: `http://127.0.0.1:${server.address().port}`, XDG_CACHE_HOME: cache }
  const it = await project({ 's.yml': stackFile(instances, { region: 'eu-west-1' }) }, { faults }, env)
  /** On a busy machine an answer may come too late for one command. */
  const shows = (command: string) => expect.poll(async () => (await it.ok(command)).stdout, { timeout: 60_000 })
  return { ...it, state, shows, cache }
}

test('plan, up and status give the price of the instances that run, and ask for each once', async () => {
  const { ok, write, state, shows } = await priced({ web: { count: 2 }, job: { spot: true } }, { spotPrice: 0.003 })
  await shows('plan s.yml').toContain('Its instances would cost $0.0238 an hour. Disks')
  expect(state.asked[0]).toMatchObject({ regionCode: 'eu-west-1', operatingSystem: 'Linux', signedFor: 'us-east-1' })
  state.answer = 'denial'
  await shows('up s.yml').toContain('Its running instances cost $0.0238 an hour.')
  await shows('status --region eu-west-1').toMatch(/AGE +INSTANCES\/HOUR.*\n.* \d+ minutes? +\$0.0238/)
  await ok('stop s.yml --limit web-1 --yes')
  await shows('status s.yml --json').toContain('"hourlyPrice":{"amount":0.0134,"currency":"USD"}')

  state.answer = 'prices'
  write('s.yml', stackFile({ web: { count: 2, type: 't3.large' } }, { region: 'eu-west-1' }))
  await shows('plan s.yml').toContain('would cost $0.0238 an hour, and now cost $0.0134')
  await shows('plan s.yml --replace --prune').toContain('would cost $0.1664 an hour')
  await shows('plan s.yml --resize').toContain('would cost $0.1694 an hour')
})

test.each([
  ['the list is denied', 'denial', { web: {} }],
  ['the list never answers', 'silence', { web: {} }],
  ['the list is damaged', 'nonsense', { web: {} }],
  ['one type has no price', 'prices', { web: {}, db: { type: 'm5.large' } }],
  ['one type has two', 'prices', { web: { type: 't3.small' } }],
  ['spot has none', 'prices', { web: { spot: true }, db: {} }],
])('where %s, the figure is left out without a word', async (_, answer, instances) => {
  const { ok, state } = await priced(instances)
  state.answer = answer
  for (const command of ['plan s.yml', 'up s.yml', 'status s.yml', 'status --region eu-west-1']) {
    const { stdout, stderr } = await ok(command)
    expect([/\$\d|HOUR/.test(stdout), stderr]).toEqual([false, ''])
  }
  expect(state.asked.length).toBeGreaterThan(0)
})

test.each(['{', '{"amount": 9, "currency": "USD", "askedAt": 0}'])(
  'a kept price of %s is asked for again',
  async (kept) => {
    const { shows, cache } = await priced({ web: {} })
    await shows('plan s.yml').toContain('$0.0104')
    for (const name of readdirSync(join(cache, 'muster/prices')))
      writeFileSync(join(cache, 'muster/prices', name), kept)
    await shows('plan s.yml').toContain('$0.0104')
  },
)

test.each([
  [{ PlatformDetails: 'Red Hat Enterprise Linux' }, 'Red Hat Enterprise Linux'],
  [{ Platform: 'windows' }, 'Windows'],
  [{ Platform: 'windows', PlatformDetails: 'Windows with SQL Server Standard' }, undefined],
  [{ Placement: { Tenancy: 'host' } }, undefined],
  [{ InstanceLifecycle: 'capacity-block' }, undefined],
])('an instance with %j is priced as %s', async (more, platform) => {
  const offer = await offerOf({ region: 'us-east-1' }, { InstanceId: 'i-1', InstanceType: 't3.micro', ...more })
  expect(offer?.platform).toBe(platform)
})

test('that a type has no price is not asked again', async () => {
  const { ok, state, cache } = await priced({ web: { type: 'm5.large' } })
  const isKept = () => ok('up s.yml').then(() => existsSync(join(cache, 'muster/prices')))
  await expect.poll(isKept, { timeout: 60_000 }).toBe(true)
  state.asked.length = 0
  await ok('status s.yml')
  expect(state.asked).toEqual([])
})

test("a stack's age outlasts a stop and a start", async () => {
  const { ok, ec2 } = await project({ 's.yml': stackFile({ web: {} }) })
  const createdAt = async () => eventsIn(await ok('status s.yml --json'), 'stack')[0].createdAt
  await ok('up s.yml')
  const first = await createdAt()
  expect(Date.parse(first)).toBeLessThanOrEqual(Date.now())
  await ok('stop s.yml --yes')
  ec2.advance(3600)
  await ok('start s.yml')
  expect(await createdAt()).toBe(first)
})
