import { expect, test } from 'vitest'
import { canRunSandbox, sandboxForTest } from '../../../support/sandbox.ts'

const PLAYBOOK = `
- hosts: localhost
  gather_facts: false
  tasks:
    - {ec2: {image: ami-12345678, instance_type: t2.small, region: eu-west-1, wait: true}, register: made}
    - {ec2_eip: {device_id: "{{ made.instance_ids[0] }}", region: eu-west-1}, register: address}
    - add_host: {name: web, ansible_user: centos, ansible_host: "{{ address.public_ip }}"}
    - {ec2_facts: null, register: here, ignore_errors: true}
    - assert: {that: "'has no metadata' in here.msg"}
- hosts: web
  gather_facts: false
  tasks:
    - ec2_facts:
    - assert:
        that:
          - ansible_ec2_instance_id == hostvars.localhost.made.instance_ids[0]
          - ansible_ec2_public_ipv4 == hostvars.localhost.address.public_ip
          - ansible_ec2_instance_type == 't2.small'
          - ansible_ec2_placement_region == 'eu-west-1'
`

test.skipIf(!(await canRunSandbox()))(
  'in the sandbox, an instance has its metadata and localhost has none',
  async () => {
    const { exit, output } = await sandboxForTest({ 'site.yml': PLAYBOOK }).muster(['up', '--sandbox', 'site.yml'])
    expect(exit, output).toBe(0)
    expect(output).toMatch(/^web +: ok=2/m)
  },
)
