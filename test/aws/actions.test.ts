import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { answers } from '../../src/sandbox/api/api.ts'
import { ROOT } from '../support/cli.ts'

const read = (path: string) => readFileSync(join(ROOT, path), 'utf8')
const sources = readdirSync(join(ROOT, 'src'), { recursive: true })
  .filter((path) => path.endsWith('.ts') && !path.startsWith('sandbox/'))
  .map((path) => `src/${path}`)
  .sort()
const tables = sources.filter((path) => /^src\/aws\/(?!runtime)\w+\/actions\.ts$/.test(path))

async function callsIn(table: string) {
  const service = Object.values(await import(join(ROOT, table.replace('actions', 'service')))).find(({ load }) => load)
  const { actions } = await service.load()
  return Object.entries(actions).map(([name, action]) => ({ ...action, name, permission: `${service.prefix}:${name}` }))
}
const calls = (await Promise.all(tables.map(callsIn))).flat()

const isOfEc2 = ({ permission }) => permission.startsWith('ec2:')

// `npm run docs` runs this file with --update, which writes the policies.
test.for([
  ['iam-policy.json', calls.filter(isOfEc2)],
  ['iam-policy-beyond-ec2.json', calls.filter((call) => !isOfEc2(call))],
])('docs/%s allows exactly its share of the calls that muster can make (else: npm run docs)', async ([file, share]) => {
  const Statement = [...new Set(share.flatMap(({ statement }) => statement ?? []))].map((Sid) => ({
    Sid,
    Effect: 'Allow',
    Resource: '*',
    Action: share.filter(({ statement }) => statement === Sid).map(({ permission }) => permission),
  }))
  const policy = { Version: '2012-10-17', Statement }
  await expect(`${JSON.stringify(policy, null, 2)}\n`).toMatchFileSnapshot(join(ROOT, 'docs', file))
  expect(JSON.stringify(policy).length, "IAM's limit for a managed policy").toBeLessThan(6144)
  for (const { Sid } of Statement) expect(read('docs/iam.md')).toContain(`| \`${Sid}\` |`)
})

test('the calls that a plan may make are those that only read, and those of the Read statements', () => {
  const names = (some) => some.map(({ name }) => name)
  const reads = names(calls.filter(({ effect }) => effect === 'read'))
  expect(reads).toEqual(names(calls).filter((name) => /^(Describe|Get|List)/.test(name)))
  expect(reads).toEqual(names(calls.filter(({ statement = 'Read' }) => statement.startsWith('Read'))))
})

test('each call is named for its command, and is made somewhere', () => {
  const code = sources
    .filter((path) => !/\/(actions|service)\.ts$/.test(path))
    .map(read)
    .join('\n')
  expect(calls.filter(({ name, Command }) => Command.name !== `${name}Command`)).toEqual([])
  expect(calls.map(({ name }) => name).filter((name) => !code.includes(`'${name}'`))).toEqual([])
})

test("only a service's actions.ts loads its SDK, and nothing but its service.ts loads that", () => {
  const loadsSdk = /^(import|export) (?!type )[^']*'@aws-sdk\/|(import|require)\('@aws-sdk\//m
  expect(sources.filter((path) => loadsSdk.test(read(path)))).toEqual(tables)
  const importsTable = /^import (?!type )[^']*'[^']*(?<!runtime)\/actions\.ts'/m
  expect(sources.filter((path) => importsTable.test(read(path)))).toEqual([])
})

test('the sandbox answers each call that needs a permission', () => {
  expect(calls.filter(({ name, statement }) => statement && !answers(name))).toEqual([])
})
