import { createHash } from 'node:crypto'
import { once } from 'node:events'
import { createServer } from 'node:http'
import { join } from 'node:path'
import { text } from 'node:stream/consumers'
import { describe, expect, onTestFinished, test } from 'vitest'
import { folder } from '../support/cli.ts'
import { TRUST_EC2 } from '../support/ec2.ts'
import { launch, play, project } from '../support/stack.ts'

const WHO = play({ aws_caller_info: {}, register: 'me' }, { debug: { msg: 'account {{ me.account }}' } })
const accountIn = ({ output }) => /account (\d+)"/.exec(output)?.[1]

/** The sandbox takes each access key for an account of its own. */
const profileWith = (key: string) => `[profile work]\naws_access_key_id = ${key}\naws_secret_access_key = secret\n`
const configured = (config: string) => ({ AWS_PROFILE: 'work', AWS_CONFIG_FILE: join(folder({ config }), 'config') })
const NO_KEYS = { AWS_ACCESS_KEY_ID: '', AWS_SECRET_ACCESS_KEY: '' }

/** An STS that answers each form with the status and XML that `answer` gives. */
async function sts(answer: (form: URLSearchParams, key: string) => [number, string]) {
  const server = createServer(async (request, response) => {
    const key = /Credential=([^/]+)/.exec(request.headers.authorization)[1]
    const [status, xml] = answer(new URLSearchParams(await text(request)), key)
    response.writeHead(status).end(xml)
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  onTestFinished(() => void server.close())
  return { AWS_ENDPOINT_URL_STS: `http://127.0.0.1:${server.address().port}` }
}

const reply = (action: string, result: string): [number, string] => [
  200,
  `<${action}Response><${action}Result>${result}</${action}Result></${action}Response>`,
]

describe('with keys in the environment and a profile', () => {
  test('two accounts stop the run before anything is made, and both are named', async () => {
    const { run, ok, ec2 } = await project({ 'who.yml': WHO, 'site.yml': play(launch('web')) })
    const env = configured(profileWith('other'))
    const accounts = [await ok('run who.yml'), await ok('run who.yml', { env: { ...env, ...NO_KEYS } })].map(accountIn)
    const { exit, output } = await run('up site.yml', { env })
    expect([exit, ec2.leftovers()]).toEqual([1, []])
    expect(output).toMatch(new RegExp(`account ${accounts[0]}, and the profile "work" .* ${accounts[1]}`))
  })

  test.each([
    ['does not exist', ''],
    ['has only a region', '[profile work]\nregion = eu-west-1\n'],
    ['has a command that fails', '[profile work]\ncredential_process = false\n'],
    [
      'needs an MFA code',
      `${profileWith('a').replace('work', 'base')}[profile work]\nsource_profile = base\nrole_arn = arn:aws:iam::1:role/r\nmfa_serial = m\n`,
    ],
  ])('the keys are taken if the profile %s', async (_, config) => {
    const { ok } = await project({ 'who.yml': WHO })
    const [alone, both] = [await ok('run who.yml'), await ok('run who.yml', { env: configured(config) })]
    expect([accountIn(both), both.stderr]).toEqual([accountIn(alone), ''])
  })

  test.each([
    ['they lead to one account', [], 'other'],
    ['AWS refuses the keys', ['test'], 'other'],
    ["AWS refuses the profile's", ['other'], 'test'],
  ])('the run goes on if %s', async (_, refusedKeys, signer) => {
    const { ok, ec2 } = await project({ 'site.yml': play(launch('web')) })
    const refusal =
      '<ErrorResponse><Error><Code>InvalidClientTokenId</Code><Message>no</Message></Error></ErrorResponse>'
    const endpoint = await sts((_, key) =>
      refusedKeys.includes(key) ? [403, refusal] : reply('GetCallerIdentity', '<Account>1</Account>'),
    )
    await ok('run site.yml', { env: { ...configured(profileWith('other')), ...endpoint } })
    const accountOf = (key) => String(1e11 + (createHash('sha256').update(key).digest().readUIntBE(0, 6) % 9e11))
    expect(ec2.live().map(({ ownerId }) => ownerId)).toEqual([accountOf(signer)])
  })
})

describe('a profile with mfa_serial', () => {
  const config = `${profileWith('base').replace('work', 'base')}[profile work]
source_profile = base\nrole_arn = arn:aws:iam::111111111111:role/admin\nmfa_serial = arn:aws:iam::111111111111:mfa/me\n`

  test('asks for one code, however many regions and batches there are', async () => {
    const codes = []
    const endpoint = await sts((form) => {
      codes.push(form.get('TokenCode'))
      const expiry = new Date(Date.now() + 3600_000).toISOString()
      const keys =
        '<AccessKeyId>role</AccessKeyId><SecretAccessKey>role-secret</SecretAccessKey><SessionToken>role-token</SessionToken>'
      return reply('AssumeRole', `<Credentials>${keys}<Expiration>${expiry}</Expiration></Credentials>`)
    })
    const site = play(launch('a', { count: 2 }), launch('b', { region: 'eu-west-1' }))
    const { answering, ec2 } = await project(
      { 'site.yml': site },
      {},
      { ...configured(config), ...NO_KEYS, ...endpoint },
    )
    const { exit, output } = await answering('123456', 'up site.yml', 'MFA code for')
    expect([exit, codes, ec2.live().length], output).toEqual([0, ['123456'], 3])
    expect(output).not.toContain('123456')
  })

  test('names the way out where there is no terminal', async () => {
    const { run } = await project({ 'who.yml': WHO })
    const { output } = await run('run who.yml', { env: { ...configured(config), ...NO_KEYS } })
    expect(output).toMatch(/needs an MFA code for arn:aws:iam::111111111111:mfa\/me.*export-credentials/s)
  })
})

describe('credentials that expire in mid-run are named as that', () => {
  test('when they cannot be renewed', async () => {
    const keys = { Version: 1, AccessKeyId: 'a', SecretAccessKey: 'secret', SessionToken: 'token', Expiration: 'SOON' }
    const script = `[ ! -e logged-out ] && echo '${JSON.stringify(keys)}' | sed "s/SOON/$(date -u -d '2 seconds' +%FT%TZ)/"`
    const tasks = [{ aws_az_info: {} }, { shell: 'touch logged-out; sleep 3' }, launch('web')]
    const { run } = await project({ 'keys.sh': script, 'site.yml': play(...tasks) })
    const env = { ...configured('[profile work]\ncredential_process = sh keys.sh\n'), ...NO_KEYS }
    const { output } = await run('run site.yml', { env })
    expect(output).toMatch(/ok: .*the AWS credentials have expired, and cannot be renewed/s)
    expect(output).not.toContain('cannot reach')
  })

  test('when EC2 refuses them', async () => {
    const { run, ec2 } = await project({ 'site.yml': play({ aws_az_info: {} }, launch('web')) })
    ec2.whenCalled('DescribeAvailabilityZones', () => ec2.setFaults({ expired: true }))
    expect((await run('run site.yml')).output).toMatch(/the AWS credentials have expired.*RequestExpired/)
  })
})

test.each([
  [launch('web', { iam_instance_profile: 'app' })],
  [{ iam_role: { name: 'app', assume_role_policy_document: TRUST_EC2 } }],
])('a denial of %j names the permission that AWS named', async (task) => {
  const { run } = await project({ 'site.yml': play(task) }, { faults: { noPassRole: true } })
  const { output } = await run('up site.yml')
  expect(output).toContain('The credentials need the permission iam:PassRole.')
  expect(output).not.toContain('Encoded')
})
