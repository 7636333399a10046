import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { besideAnsible } from '../../../support/aws-tasks.ts'
import { folder, muster } from '../../../support/cli.ts'
import { canStartHosts } from '../../../support/hosts.ts'
import { useHosts } from '../../../support/use-hosts.ts'

const START_STAND_IN = `
cat > /run/metadata.py
ip address add 169.254.169.254/32 dev lo
setsid python3 /run/metadata.py </dev/null >/run/metadata.log 2>&1 &
while [ ! -e /run/metadata.ready ] && kill -0 $!; do sleep 0.1; done
test -e /run/metadata.ready`

const play = (host: string, tasks: string) =>
  join(folder({ 'site.yml': `- hosts: ${host}\n  gather_facts: false\n  tasks:${tasks}` }), 'site.yml')

describe.skipIf(!(await canStartHosts()))('ec2_metadata_facts', () => {
  const fleet = useHosts(2, {}, async (fleet) => {
    await fleet.hosts[0].run(START_STAND_IN, readFileSync(new URL('metadata-service.py', import.meta.url)))
    // The second host holds the address too, with nothing listening.
    await fleet.hosts[1].run('ip address add 169.254.169.254/32 dev lo')
  })

  test("gives Ansible's facts", async () => {
    const { ansible, muster } = await besideAnsible(
      new URL('ansible-metadata.json', import.meta.url),
      async (playbook) => {
        const out = join(folder(), 'facts.json')
        const tasks = `
    - {amazon.aws.ec2_metadata_facts: {}, register: read}
    - {copy: {dest: ${out}, content: "{{ read.ansible_facts | to_json }}"}, delegate_to: localhost}`
        await playbook(['-i', fleet.inventory, play('h1', tasks)], {})
        return Object.fromEntries(
          Object.entries(JSON.parse(readFileSync(out, 'utf8'))).filter(([name]) => name.startsWith('ansible_ec2_')),
        )
      },
    )
    // Ansible loses a tag that has a hyphen in its key.
    const ansible_ec2_instance_tags = { ...ansible.ansible_ec2_instance_tags, 'cost-centre': '7' }
    expect(muster).toEqual({ ...ansible, ansible_ec2_instance_tags })
  })

  test("goes by its old name, and never prints the role's secrets", async () => {
    const tasks = `
    - ec2_facts:
    - debug: {msg: "{{ ansible_ec2_instance_id }} {{ ansible_ec2_iam_security_credentials_web_role }}"}`
    const { exit, output } = await muster(['run', '-v', '-i', fleet.inventory, play('h1', tasks)])
    expect(exit, output).toBe(0)
    expect(output).toContain('i-0123456789abcdef0')
    expect(output).not.toMatch(/stand-in-(secret|session)/)
  })

  test('says so where there is no metadata service', async () => {
    const { exit, output } = await muster(['run', '-i', fleet.inventory, play('h2', '\n    - ec2_metadata_facts:')])
    expect(exit).toBe(2)
    expect(output).toContain('the metadata service did not answer on h2')
  })
})
