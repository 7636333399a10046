import { readFileSync, rmSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { holdsPrivateKey } from '../../../../src/aws/ec2/key-material.ts'
import { play, project, publicKey, refused, step } from '../../../support/stack.ts'

test('ec2_key imports, keeps, replaces, generates and removes', async () => {
  const [first, second] = [publicKey('rsa'), publicKey()]
  const key = (args: object) => ({ ec2_key: { name: 'k', ...args } })
  const tasks = [
    step(key({ key_material: first, tags: { a: 'b' } }), "r.msg == 'key pair created'", "r.key.tags == {'a': 'b'}"),
    step(key({ key_material: `${first.split(' ', 2).join(' ')} another comment\n` }), 'not r.changed'),
    step(key({ key_material: second, force: false }), 'not r.changed'),
    refused(key({ key_material: 'not a key' }), 'not a public key'),
    step(key({ key_material: second }), "r.msg == 'key pair updated'"),
    step(key({ state: 'absent' }), 'r.changed', 'r.key is none'),
    step(key({}), "r.key.private_key.startswith('-----BEGIN RSA')"),
    step(key({}), 'not r.changed', 'r.key.private_key is undefined'),
    step({ ec2_key: { name: 'filed', key_type: 'ed25519', file_name: "it's.pem" } }, 'r.key.private_key is undefined'),
  ]
  const { ec2, ok, cwd } = await project({ 'site.yml': play(...tasks.flat()) })
  await ok('run site.yml')
  const [pair] = (await ec2.client.describeKeyPairs({ KeyNames: ['filed'] })).KeyPairs
  expect(await holdsPrivateKey(pair, readFileSync(join(cwd, "it's.pem"), 'utf8'))).toBe(true)
  expect(statSync(join(cwd, "it's.pem")).mode & 0o777).toBe(0o600)
})

test('under up, a deleted key file is written again, and with no copy left the run stops', async () => {
  const { ok, run, cwd, stateHome } = await project({
    'site.yml': play({ ec2_key: { name: 'k', key_type: 'ed25519', file_name: 'k.pem' } }),
  })
  const file = join(cwd, 'k.pem')
  await ok('up site.yml')
  const key = readFileSync(file, 'utf8')
  rmSync(file)
  await ok('up site.yml')
  expect(readFileSync(file, 'utf8')).toBe(key)
  for (const path of [file, stateHome]) rmSync(path, { recursive: true })
  expect(await run('up site.yml')).toMatchObject({ exit: 2, stderr: expect.stringContaining('Copy it to k.pem') })
})

test('ec2_security_group converges on its rules, however they are spelt', async () => {
  const group = (args: object) => ({ ec2_security_group: { name: 'g', description: 'd', ...args } })
  const rules = [
    { ports: [22, '80-81'], cidr_ip: ['10.1.2.3/8', '192.0.2.1/32'], rule_desc: 'office' },
    { proto: 'all', from_port: 0, to_port: 65535, group_name: 'g' },
    { proto: 'icmp', icmp_type: 8, icmp_code: -1, cidr_ipv6: '2001:DB8::1/32' },
  ]
  const respelt = [
    { proto: 6, from_port: 22, to_port: 22, cidr_ip: '10.0.0.0/8,192.0.2.1/32', rule_desc: 'office' },
    { proto: 'tcp', ports: '81-80', from_port: null, cidr_ip: [['10.0.0.0/8'], '192.0.2.1/32'], rule_desc: 'office' },
    { proto: -1, group_id: '{{ r.group_id }}' },
    { proto: 'icmp', from_port: 8, to_port: -1, cidr_ipv6: '2001:db8::/32' },
  ]
  const ports = "r.ip_permissions | map(attribute='from_port', default=-1) | sort | list"
  const tasks = [
    step(
      group({ rules }),
      `${ports} == [-1, 8, 22, 80]`,
      "r.ip_permissions_egress[0].ip_ranges == [{'cidr_ip': '0.0.0.0/0'}]",
    ),
    step(group({ rules: respelt }), 'not r.changed'),
    step(
      group({ rules: [{ ports: [443], cidr_ip: '0.0.0.0/0' }], purge_rules: false }),
      `${ports} == [-1, 8, 22, 80, 443]`,
    ),
    step({ ...group({}), check_mode: true }, 'r.changed'),
    step(
      group({ rules: [{ ports: [22], cidr_ip: '10.0.0.0/8', rule_desc: 'home' }], rules_egress: [] }),
      "r.ip_permissions | map(attribute='ip_ranges') | list == [[{'cidr_ip': '10.0.0.0/8', 'description': 'home'}]]",
      'r.ip_permissions_egress == []',
    ),
    ...Object.entries({
      "this rule's proto is tcp": { icmp_type: 3, icmp_code: 4 },
      "this rule's proto is all": { proto: 'all', icmp_type: 8 },
      'icmp_code needs an icmp_type': { proto: 'icmp', icmp_code: 4 },
      'both ports and from_port': { ports: [80], from_port: 22, to_port: 22 },
      'both ports and icmp_type': { proto: 'icmp', ports: [8], icmp_type: 3 },
      'both to_port and icmp_type': { proto: 'icmp', icmp_type: 3, to_port: 4 },
      'from_port -1 means every port': { from_port: -1, to_port: 22 },
    }).map(([words, rule]) => refused(group({ rules: [{ ...rule, cidr_ip: "{{ '0.0.0.0/0' }}" }] }), words)),
    ...['10.0.0.1', '10/8', '10.1/16', '010.0.0.0/8'].map((range) =>
      refused(group({ rules: [{ ports: [22], cidr_ip: `{{ '${range}' }}` }] }), 'not an address range'),
    ),
    refused(group({ rules: [{ ports: [22], group_name: 'absent' }] }), 'no security group named'),
    step({ ec2_group: { group_id: '{{ omit }}', name: 'g', state: 'absent' } }, 'r.changed', 'r.group_id is none'),
  ]
  const { ec2, ok } = await project({ 'site.yml': play(...tasks.flat()) })
  await ok('run site.yml')
  expect(ec2.calls.CreateSecurityGroup).toBe(1)
  expect(ec2.leftovers()).toEqual([])
})
