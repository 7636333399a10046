import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { besideAnsible } from '../../../support/aws-tasks.ts'
import { folder, muster } from '../../../support/cli.ts'
import { ec2Client, ec2ForTest, IMAGE, ONE_INSTANCE, tagged } from '../../../support/ec2.ts'
import { QUICK } from '../../../support/stack.ts'

/** Five instances in two regions: one is stopped and one terminated. */
async function populated() {
  const ec2 = await ec2ForTest()
  async function launch(tags, client = ec2.client) {
    const input = {
      ...ONE_INSTANCE,
      ClientToken: tags.Name ?? 'nameless',
    }
    return {
      InstanceIds: [(await client.runInstances({ ...input, ...tagged('instance', tags) })).Instances[0].InstanceId],
    }
  }
  await launch({ Name: 'web-1', Role: 'web', Env: 'prod', Empty: '', 'odd key': 'a:b {{ 1 + 1 }}' })
  await launch({ Name: 'web-2', Role: 'web', Env: 'trial' })
  await ec2.client.stopInstances(await launch({ Name: 'db:1', Role: 'db' }))
  await ec2.client.terminateInstances(await launch({ Name: 'dead' }))
  await launch({ Role: '9 lives' }, ec2Client(ec2.endpoint, { region: 'eu-west-1' }))
  return ec2
}

const CASES = {
  constructed: `
regions: [us-east-1, eu-west-1]
compose: {ansible_host: private_ip_address, made: "'x' ~ instance_type", second: made, broken: nothing.here}
groups: {is-web: "tags.Role == 'web'", broken: nothing.here}
keyed_groups:
  - {key: tags, prefix: tag}
  - {key: tags, prefix: bare, trailing_separator: false}
  - {key: tags, prefix: filled, default_value: none}
  - {key: tags.Role, separator: ''}
  - {key: tags.Empty, prefix: empty}
  - {key: tags.Empty, prefix: filled, default_value: none}
  - {key: placement.region, parent_group: 'on-{{ architecture }}'}
  - {key: "security_groups | map(attribute='group_name') | list", prefix: group}
  - {key: ami_launch_index, prefix: number}
  - {key: made, prefix: composed}`,
  renamed: `
regions: us-east-1
hostnames: ['tag:Name', private-ip-address]
hostvars_prefix: aws_
use_contrib_script_compatible_ec2_tag_keys: true
leading_separator: false
keyed_groups: [{key: aws_tags.Env}]`,
  'every-name': `
regions: [us-east-1]
allow_duplicated_hosts: true
use_contrib_script_compatible_sanitization: true
filters: {tag:Name: web-1}
keyed_groups: [{key: tags.Name, prefix: tag}]
hostnames:
  - tag:Name=web-1,Role=db
  - tag:Role,Env
  - ip-address
  - {name: availability-zone, prefix: 'tag:Role'}
  - {name: literal, prefix: aws, separator: '-'}
  - tag:Name | replace('web', 'x')
  - network-interface.addresses.private-ip-address`,
  included: `
hostnames: ['tag:Name']
filters: {tag:Env: prod}
include_filters: [{tag:Role: db}, {tag:Name: dead}]`,
  excluded: `
regions: [us-east-1]
hostnames: ['tag:Name']
filters: {instance-state-name: [terminated, running]}
exclude_filters: [{tag:Env: trial}]`,
}

const DUMP = `
- hosts: localhost
  gather_facts: false
  tasks:
    - copy:
        dest: "{{ playbook_dir }}/seen.json"
        content: "{{ {'groups': groups, 'variables': hostvars[groups.aws_ec2 | sort | last]} | to_json }}"`

/** Takes out what differs from one sandbox to the next, and what any host has. */
function comparable(text: string) {
  const steady = text
    .replace(/-0[0-9a-f]{16}/g, '-ID')
    .replace(/\d{4}-\d\d-\d\dT[\d:+]+/g, 'TIME')
    .replace(/02(:\w\w){5}/g, 'MAC')
  const { groups, variables } = JSON.parse(steady)
  const isGeneral = (name) => /^(ansible_(?!host$)|inventory_|groups$|group_names$|playbook_dir$|omit$)/.test(name)
  return {
    groups: Object.fromEntries(Object.entries(groups).map(([name, hosts]) => [name, hosts.toSorted().join(' ')])),
    variables: Object.fromEntries(Object.entries(variables).filter(([name]) => !isGeneral(name))),
  }
}

test.for(Object.keys(CASES))("gives Ansible's hosts, groups and variables: %s", async (name) => {
  const { ansible, muster } = await besideAnsible(
    new URL(`ansible/${name}.json`, import.meta.url),
    async (playbook) => {
      const ec2 = await populated()
      const files = folder({ 'aws_ec2.yml': `plugin: amazon.aws.aws_ec2${CASES[name]}`, 'site.yml': DUMP })
      await playbook(['-i', join(files, 'aws_ec2.yml'), join(files, 'site.yml')], {
        ...ec2.env,
        AWS_SECRET_ACCESS_KEY: 'not-a-secret',
      })
      return comparable(readFileSync(join(files, 'seen.json'), 'utf8'))
    },
  )
  expect(muster).toEqual(ansible)
})

async function runWith(ec2, settings: string, tasks = '[]') {
  const cwd = folder({
    'aws_ec2.yml': `plugin: aws_ec2\nregions: "{{ lookup('env', 'AWS_REGION') }}"\n${settings}`,
    'site.yml': `- hosts: localhost\n  gather_facts: false\n  tasks: ${tasks}`,
  })
  return muster(['run', '-i', 'aws_ec2.yml', 'site.yml'], { cwd, env: { ...ec2.env, ...QUICK } })
}

test.for([
  ['a misspelt setting', 'keyed_group: []', /aws_ec2\.yml:3:1.*unknown parameter "keyed_group".*keyed_groups/s],
  [
    'a failing expression under strict',
    'strict: true\ncompose: {a: tags.Nope}',
    /aws_ec2\.yml:4:1.*compose "a" fails for the host/s,
  ],
])('%s stops the run, with its place', async ([, settings, message]) => {
  const { exit, output } = await runWith(await populated(), settings)
  expect(output).toMatch(message)
  expect(exit).toBe(1)
})

test('a region that may not be read is an error, unless strict_permissions is off', async () => {
  const ec2 = await ec2ForTest({ faults: { denied: ['DescribeInstances'] } })
  expect((await runWith(ec2, '')).output).toContain('UnauthorizedOperation')
  expect((await runWith(ec2, 'strict_permissions: false')).exit).toBe(0)
})

test('refresh_inventory finds new instances, and two of one name give a warning', async () => {
  const tasks = `
    - assert: {that: "groups.aws_ec2 == []"}
    - ec2: {image: ${IMAGE}, instance_type: t3.micro, count: 2, instance_tags: {Name: twin}}
    - meta: refresh_inventory
    - assert: {that: "groups.aws_ec2 == ['twin']"}`
  const { exit, output } = await runWith(await ec2ForTest(), 'hostnames: [tag:Name]', tasks)
  expect(exit, output).toBe(0)
  expect(output).toMatch(/i-\w+ and i-\w+ are both named "twin"/)
})
