import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { isAction } from '../../../src/sandbox/ec2/wire/shape.ts'
import { ROOT } from '../../support/cli.ts'

const read = (path: string) => readFileSync(join(ROOT, path), 'utf8')
const sources = readdirSync(join(ROOT, 'src'), { recursive: true })
  .filter((path) => path.endsWith('.ts') && !path.startsWith('sandbox/'))
  .map((path) => `src/${path}`)

// The type of every call comes from this list, so nothing outside it can be sent.
const commands = read('src/aws/ec2/sdk.ts').match(/\w+(?=Command\b)/g)
const ec2Commands = commands.filter((name) => name !== 'GetCallerIdentity')
const { Statement } = JSON.parse(/```json\n(.*?)```/s.exec(read('docs/iam.md'))[1])

test('the policy in docs/iam.md allows exactly the calls that muster can make', () => {
  expect(Statement.flatMap(({ Action }) => Action).sort()).toEqual(ec2Commands.map((name) => `ec2:${name}`).sort())
})

test('its Read statement is every call that changes nothing', () => {
  const reads = ec2Commands.filter((name) => /^(Describe|Get)/.test(name)).map((name) => `ec2:${name}`)
  expect(Statement.find(({ Sid }) => Sid === 'Read').Action.sort()).toEqual(reads.sort())
})

test('each of those calls is made somewhere', () => {
  const tables = ['src/aws/actions.ts', 'src/aws/runtime/limiter.ts']
  const code = sources
    .filter((path) => !tables.includes(path))
    .map(read)
    .join('\n')
  expect(commands.filter((name) => !code.includes(`'${name}'`))).toEqual([])
})

test('only src/aws/ec2/sdk.ts loads the SDK', () => {
  const loads = /^(import|export) (?!type )[^']*'@aws-sdk\/|(import|require)\('@aws-sdk\//m
  expect(sources.filter((path) => loads.test(read(path)))).toEqual(['src/aws/ec2/sdk.ts'])
})

test('the sandbox answers each of those calls', () => {
  expect(ec2Commands.filter((name) => !isAction(name))).toEqual([])
})
