// A private host, in a network namespace from which no packet leaves.
import { execFile } from 'node:child_process'
import { promisify } from 'node:util'
import { describe, expect, test } from 'vitest'
import { BIN, folder, isolatedEnvironment } from '../support/cli.ts'
import { launch, QUICK } from '../support/stack.ts'
import { unlessUnavailable } from '../support/tools.ts'

const inNamespace = (script: string, options = {}) =>
  promisify(execFile)('unshare', ['--user', '--map-root-user', '--net', 'sh', '-ec', script], options)

/** A default route on which every packet is lost. */
const SILENT_ROUTER = `ip link add out type veth peer name void; ip link set out up; ip link set void up
ip address add 192.168.7.2/24 dev out; ip route add default via 192.168.7.1
ip neighbour add 192.168.7.1 lladdr 02:00:00:00:00:01 dev out`

async function waitForPrivateHost(network: string, { routes = [], hostVariables = {} } = {}) {
  const vpc_id = '{{ net.vpc.id }}'
  const tasks = [
    { ec2_vpc_net: { name: 'net', cidr_block: '10.1.0.0/16' }, register: 'net' },
    { ec2_vpc_subnet: { vpc_id, cidr: '10.1.0.0/24' }, register: 'subnet' },
    { ec2_vpc_route_table: { vpc_id, subnets: ['10.1.0.0/24'], routes } },
    { ...launch('db', { vpc_subnet_id: '{{ subnet.subnet.id }}' }), register: 'db' },
    { add_host: { name: 'db', ansible_host: '{{ db.instances[0].private_ip_address }}', ...hostVariables } },
  ]
  const waiting = {
    hosts: 'db',
    gather_facts: false,
    tasks: [{ wait_for_connection: { timeout: 8, connect_timeout: 1 } }],
  }
  const cwd = folder({ 'site.yml': JSON.stringify([{ hosts: 'localhost', gather_facts: false, tasks }, waiting]) })
  const script = `ip link set lo up; ${network}
muster() { '${process.execPath}' '${BIN}' "$@"; }
trap 'muster sandbox stop' EXIT
export AWS_ENDPOINT_URL=$(muster sandbox start --api-only --boot-seconds 0 --json | grep -o 'http://[0-9.:]*')
muster up site.yml 2>&1 || echo "exit $?"`
  const env = { ...isolatedEnvironment(), ...QUICK, MUSTER_EC2_LAG: '0.1', PATH: `${process.env.PATH}:/usr/sbin:/sbin` }
  return (await inNamespace(script, { cwd, env })).stdout
}

describe.skipIf(!(await unlessUnavailable('network namespaces', () => inNamespace(SILENT_ROUTER))))(
  'a private host',
  () => {
    test('for which this machine has no route fails at once, with the way out', async () => {
      const output = await waitForPrivateHost('')
      expect(output).toMatch(
        /db is reached by its private address, 10\.1\.0\.\d+, and nothing leads there.*public_ip: true/s,
      )
      expect(output).not.toMatch(/timed out|exit 0|as far as/)
    })

    test('that stays silent gets a warning at once, and fails before its time-out', async () => {
      const output = await waitForPrivateHost(SILENT_ROUTER)
      expect(output).toMatch(/as far as muster can see.*fatal: \[db\].*nothing leads there/s)
      expect(output).not.toContain('timed out')
    })

    test.each([
      [
        'its subnet is linked to another network',
        { routes: [{ dest: '192.168.0.0/16', gateway_id: 'vgw-0123456789abcdef0' }] },
      ],
      ['it has a jump host', { hostVariables: { ansible_ssh_common_args: '-J 10.200.0.1' } }],
    ])('is waited for in full if %s', async (_, settings) => {
      const output = await waitForPrivateHost(SILENT_ROUTER, settings)
      expect(output).toContain('timed out after 8 s')
      expect(output).not.toContain('nothing leads there')
    })
  },
)
