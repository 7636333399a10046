import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { check, play, project, refused, stackFile } from '../../support/stack.ts'

async function withSecrets(files = {}) {
  const stack = await project(files)
  const { ssm, secrets } = stack.ec2
  await ssm().putParameter({ Name: '/shop/db', Value: 'ParameterSecret', Type: 'SecureString' })
  await ssm().putParameter({ Name: '/shop/deep/host', Value: 'db.internal', Type: 'String' })
  await secrets.createSecret({ Name: 'shop/one', SecretString: 'StoredSecret' })
  await secrets.createSecret({ Name: 'shop/json', SecretString: '{"login": {"password": "NestedSecret"}, "port": 5}' })
  await secrets.createSecret({ Name: 'old', SecretString: 'gone' })
  await secrets.deleteSecret({ SecretId: 'old' })
  return stack
}

test("the lookups give what Ansible's do, under their old names too", async () => {
  const { ec2, ok, write } = await withSecrets()
  const failing = (call: string, words: string) => refused({ debug: { msg: `{{ ${call} }}` } }, words)
  write(
    'p.yml',
    play(
      check(
        "query('amazon.aws.ssm_parameter', '/shop/db', '/shop/deep/host') == ['ParameterSecret', 'db.internal']",
        "lookup('aws_ssm', '/shop/db', decrypt=false) != 'ParameterSecret'",
        "lookup('aws_ssm', '/shop', bypath=true) == {'/shop/db': 'ParameterSecret'}",
        "lookup('aws_ssm', '/shop', bypath=true, recursive=true, shortnames=true) | list == ['db', 'host']",
        "lookup('aws_ssm', '/shop/', bypath=true, recursive=true, droppath=true) | list == ['db', 'deep/host']",
        "query('aws_ssm', '/none', '/shop/db', on_missing='skip') == [none, 'ParameterSecret']",
        "query('amazon.aws.secretsmanager_secret', 'none', 'shop/one', on_missing='warn') == ['StoredSecret']",
        "lookup('amazon.aws.aws_secret', 'shop/one', 'shop/one', join=true) == 'StoredSecretStoredSecret'",
        "query('aws_secret', 'shop/json.login.password', 'shop/json.port', nested=true) == ['NestedSecret', '5']",
        "lookup('aws_secret', 'shop/', bypath=true) | list == ['shop/one', 'shop/json']",
        "query('aws_secret', 'old', on_deleted='skip') == []",
      ),
      { assert: { that: "item == 'StoredSecret'" }, 'with_amazon.aws.aws_secret': ['shop/one'] },
      ...failing("lookup('aws_ssm', '/none')", 'there is no parameter /none in us-east-1'),
      ...failing("lookup('aws_ssm', '/shop/db', region='eu-west-1')", 'in eu-west-1'),
      ...failing("lookup('aws_ssm', '/shop/db', by_path=true)", 'unknown parameter'),
      ...failing("lookup('aws_secret', 'shop/json.user', nested=true)", 'has no key user'),
      ...failing("lookup('aws_secret', 'old')", 'marked for deletion'),
      ...refused(
        { command: 'true', environment: { A: "{{ lookup('aws_secret', 'none') }}" } },
        'there is no secret none',
      ),
    ),
  )
  expect((await ok('run p.yml')).stderr).toContain('warning: there is no secret none')
  ec2.setFaults({ denied: ['GetParameter'] })
  write(
    'p.yml',
    play(
      check("lookup('aws_ssm', '/shop/db', on_denied='skip') is none"),
      ...failing("lookup('aws_ssm', '/shop/db')", 'not authorized'),
    ),
  )
  await ok('run p.yml')
})

test('a value is fetched once for all hosts, and what is secret is never printed', async () => {
  const vars = {
    password: "{{ lookup('aws_ssm', '/shop/db') }}",
    nested: "{{ (lookup('aws_secret', 'shop/json') | from_json).login.password }}",
    host: "{{ lookup('aws_ssm', '/shop/deep/host') }}",
  }
  const tasks = [
    { template: { src: 't.j2', dest: '{{ inventory_hostname }}' } },
    { shell: 'echo "$A {{ nested | upper }} {{ host }}"', environment: { A: '{{ password }}' } },
  ]
  const { ec2, ok, cwd } = await withSecrets({
    'p.yml': JSON.stringify([{ hosts: 'all', connection: 'local', gather_facts: false, vars, tasks }]),
    't.j2': '{{ password }} {{ nested }}',
  })
  const { output } = await ok('run -i a,b,c,d p.yml -v --diff')
  expect(readFileSync(join(cwd, 'd'), 'utf8')).toBe('ParameterSecret NestedSecret')
  expect([ec2.calls.GetParameter, ec2.calls.GetSecretValue]).toEqual([2, 1])
  expect(output).toContain('db.internal')
  expect(output).not.toMatch(/ParameterSecret|NestedSecret/i)
})

test("under plan and up, a stack file's lookups go to its region, and another region does not become the stack's", async () => {
  const user_data = "{{ lookup('aws_ssm', '/here') }} {{ lookup('aws_ssm', '/shop/db', region='us-east-1') }}"
  const { ec2, ok } = await withSecrets({ 's.yml': stackFile({ web: { user_data } }, { region: "{{ 'eu-west-1' }}" }) })
  await ec2.ssm({ region: 'eu-west-1' }).putParameter({ Name: '/here', Value: 'EuropeanSecret', Type: 'SecureString' })
  expect((await ok('plan s.yml -v')).output).not.toMatch(/(European|Parameter)Secret|us-east-1/)
  expect((await ok('up s.yml')).stdout).toContain('1 instance in eu-west-1\n')
  const [{ userData }] = ec2.regions().flatMap(({ instances }) => instances.all())
  expect(Buffer.from(userData, 'base64').toString()).toBe('EuropeanSecret ParameterSecret')
})
