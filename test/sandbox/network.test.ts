import { text } from 'node:stream/consumers'
import { afterAll, beforeAll, describe, expect, test } from 'vitest'
import { canRunSandbox, type Home, homeOf, ME, sandboxForTest } from '../support/sandbox.ts'
import { findProgram, hasProgram } from '../support/tools.ts'
import { knock, serve, startWithKey } from './instances.ts'

const hasPrograms = (await hasProgram('ip')) && (await hasProgram('nft'))
const TIMED_OUT = 'Connection timed out'
const tcp = (port: number, peer: object) => [{ IpProtocol: 'tcp', FromPort: port, ToPort: port, ...peer }]
const range = (CidrIp: string) => ({ IpRanges: [{ CidrIp }] })
const member = (GroupId: string) => ({ UserIdGroupPairs: [{ GroupId }] })

describe.skipIf(!hasPrograms || !(await canRunSandbox()))("the sandbox's network", () => {
  let home: Home
  let sandbox: Awaited<ReturnType<typeof startWithKey>>
  const hosts = {}
  const allow = (name: string, IpPermissions: object[]) =>
    sandbox.ec2.authorizeSecurityGroupIngress({ GroupId: hosts[name].group, IpPermissions })
  const run = async (host, command: string, options?: object) =>
    (await sandbox.ssh(host.PublicIpAddress, command, options)).stdout
  const reach = (from: string, to: string, port: number, seconds?: number) =>
    run(hosts[from], knock(hosts[to].PrivateIpAddress, port, seconds))
  const noticed = async () =>
    (await home.status()).incidents.map(({ message, hint }) => `${message}. ${hint}`).join('\n')

  beforeAll(async () => {
    home = homeOf(ME)
    sandbox = await startWithKey(home)
    for (const name of ['web', 'batch', 'db']) {
      const { GroupId: group } = await sandbox.ec2.createSecurityGroup({ GroupName: name, Description: name })
      const TagSpecifications = [{ ResourceType: 'instance', Tags: [{ Key: 'Name', Value: name }] }]
      hosts[name] = { ...(await sandbox.launch(undefined, { SecurityGroupIds: [group], TagSpecifications })), group }
      await allow(name, tcp(22, range('198.51.100.0/24')))
    }
    await run(hosts.db, [7001, 7002, 7003, 7004, 7005].map((port) => serve('0.0.0.0', port, 'db')).join('; '))
  })
  afterAll(() => home.remove())

  test('lets in the group that a rule names for as long as it stands, and explains what it drops', async () => {
    const rule = tcp(7001, member(hosts.web.group))
    await allow('db', rule)
    expect([await reach('web', 'db', 7001), await reach('batch', 'db', 7001, 0.3)]).toEqual(['db', TIMED_OUT])
    expect(await noticed()).toContain(
      'the sandbox dropped a connection from batch to db on TCP port 7001: no rule of the security group db lets it in. ' +
        'If it should pass, add {proto: tcp, ports: [7001], group_name: batch} to the rules of db.',
    )
    await sandbox.ec2.revokeSecurityGroupIngress({ GroupId: hosts.db.group, IpPermissions: rule })
    expect(await reach('web', 'db', 7001, 0.3)).toBe(TIMED_OUT)
  })

  test("takes a real default VPC's range for its own, and the controller for any range", async () => {
    await allow('db', [...tcp(7002, range('172.31.0.0/16')), ...tcp(7003, range('198.51.100.7/32'))])
    expect([await reach('batch', 'db', 7002), await reach('batch', 'db', 7003, 0.3)]).toEqual(['db', TIMED_OUT])
    expect(await text(await sandbox.dial(hosts.db.PublicIpAddress, 7003))).toBe('db')
  })

  test('drops the controller and a jump host where no rule covers them', async () => {
    await allow('db', tcp(7004, member(hosts.web.group)))
    await expect(sandbox.dial(hosts.db.PublicIpAddress, 7004)).rejects.toMatchObject({ code: 'ETIMEDOUT' })
    expect(await noticed()).toMatch(/from this computer to db on TCP port 7004.*cidr_ip/)
    const through = (name: string) => run(hosts[name], '', { flags: ['-W', `${hosts.db.PrivateIpAddress}:7004`] })
    expect([await through('web'), await through('batch')]).toEqual(['db', ''])
  })

  test('drops UDP, and what a group does not let out', async () => {
    await run(hosts.web, `bash -c 'echo > /dev/udp/${hosts.db.PrivateIpAddress}/53'`)
    expect(await noticed()).toContain('from web to db on UDP port 53')
    await allow('db', tcp(7005, range('0.0.0.0/0')))
    const all = { GroupId: hosts.batch.group, IpPermissions: [{ IpProtocol: '-1', ...range('0.0.0.0/0') }] }
    await sandbox.ec2.revokeSecurityGroupEgress(all)
    expect(await reach('batch', 'db', 7005, 0.3)).toBe(TIMED_OUT)
    expect(await noticed()).toMatch(/group batch lets it out.*rules_egress of batch/)
    await sandbox.ec2.authorizeSecurityGroupEgress(all)
    expect(await reach('batch', 'db', 7005)).toBe('db')
  })

  test.each([[[]], [['sg-0123456789abcdef0']]])(
    'leaves open a group that it only pretends to have: %j',
    async (ids) => {
      const open = await sandbox.launch(undefined, ids.length > 0 ? { SecurityGroupIds: ids } : {})
      await run(open, serve('0.0.0.0', 7000, 'open'))
      expect(await run(hosts.web, knock(open.PrivateIpAddress, 7000))).toBe('open')
    },
  )

  test('keeps two VPCs with the same addresses apart', async () => {
    async function pairIn(reply: string) {
      const { Vpc } = await sandbox.ec2.createVpc({ CidrBlock: '10.1.0.0/16' })
      const { Subnet } = await sandbox.ec2.createSubnet({ VpcId: Vpc.VpcId, CidrBlock: '10.1.0.0/24' })
      await sandbox.ec2.modifySubnetAttribute({ SubnetId: Subnet.SubnetId, MapPublicIpOnLaunch: { Value: true } })
      const at = (PrivateIpAddress: string) =>
        sandbox.launch(undefined, { SubnetId: Subnet.SubnetId, PrivateIpAddress })
      await run(await at('10.1.0.50'), serve('0.0.0.0', 7000, reply))
      return at('10.1.0.51')
    }
    const clients = [await pairIn('one'), await pairIn('other')]
    expect(await Promise.all(clients.map((each) => run(each, knock('10.1.0.50', 7000))))).toEqual(['one', 'other'])
    expect(await run(hosts.web, knock('10.1.0.50', 7000))).toBe('Network is unreachable')
  })
})

const STACK = JSON.stringify({
  isolate: true,
  instances: { web: {}, batch: {}, db: { ports: [{ port: 5432, from: 'web' }] } },
  plays: [
    { hosts: 'db', tasks: [{ shell: serve('0.0.0.0', 5432, 'db') }] },
    ...Object.entries({ web: 20, batch: 1 }).map(([hosts, seconds]) => ({
      hosts,
      tasks: [
        { shell: knock("{{ hostvars['db-1'].private_ip }}", 5432, seconds), register: 'reply' },
        { debug: { msg: `${hosts} got {{ reply.stdout }}` } },
      ],
    })),
  ],
})

test.skipIf(!hasPrograms || !(await canRunSandbox('an ordinary user')))(
  "an ordinary user's machines obey their groups, and up says which port to add",
  async () => {
    const home = sandboxForTest({ 's.yml': STACK }, 'an ordinary user')
    const { stdout, stderr } = await home.ok(['up', 's.yml', '--sandbox'])
    expect(stdout.match(/\w+ got [\w ]+/g)).toEqual(['web got db', `batch got ${TIMED_OUT}`])
    expect(stderr.match(/add \{.*\}/g)).toEqual(['add {port: 5432, from: batch}'])
    expect((await home.ok(['status', 's.yml', '--sandbox'])).stderr).toBe('')
  },
)

test.skipIf(!(await canRunSandbox()))(
  'a host that only its jump host may reach answers through a ProxyCommand, and not without',
  async () => {
    const alias = (name: string, ansible_ssh_common_args: string) => ({
      add_host: {
        ...{
          name,
          groups: 'aliases',
          ansible_ssh_common_args,
          ansible_user: 'ubuntu',
          ansible_host: "{{ hostvars['app-1'].private_ip }}",
        },
        ansible_ssh_private_key_file: "{{ hostvars['app-1'].ansible_ssh_private_key_file }}",
      },
    })
    const plays = [
      { hosts: 'localhost', gather_facts: false, tasks: [alias('tunnelled', '-o ProxyCommand="tunnel %h %p"')] },
      { hosts: 'aliases', gather_facts: false, tasks: [{ ping: {} }] },
      {
        hosts: 'localhost',
        gather_facts: false,
        tasks: [
          { wait_for: { host: "{{ hostvars['app-1'].private_ip }}", port: 22, timeout: 1 }, ignore_errors: true },
        ],
      },
    ]
    const home = sandboxForTest({ 's.yml': JSON.stringify({ instances: { gate: {}, app: { via: 'gate' } }, plays }) })
    const { stdout, stderr } = await home.ok(['up', 's.yml', '--sandbox'])
    expect(stdout).toContain('ok: [tunnelled]')
    expect(stderr).toContain('from this computer to app-1 on TCP port 22')
  },
)

describe.skipIf(ME !== 'root' || !hasPrograms || !(await canRunSandbox()))('on a computer that lacks', () => {
  const lacking = (program: string) => [
    'unshare',
    '--mount',
    'sh',
    '-ec',
    'mount --bind /dev/null "$0"; exec "$@"',
    findProgram(program),
  ]

  test('nft, the sandbox says once that it enforces nothing between machines', async () => {
    const home = sandboxForTest({ 's.yml': STACK }, ME, lacking('nft'))
    const { stdout, stderr } = await home.ok(['up', 's.yml', '--sandbox'])
    expect(stdout).toContain('batch got db')
    expect(stderr.match(/enforces no security group between machines/g)).toHaveLength(1)
    expect((await home.ok(['up', 's.yml', '--sandbox', '--stack', 'other'])).stderr).toBe('')
  })

  test('ip, machines still answer the controller', async () => {
    const home = sandboxForTest({ 's.yml': 'instances: {web: {count: 2}}' }, ME, lacking('ip'))
    const { stderr } = await home.ok(['up', 's.yml', '--sandbox'])
    expect(stderr.match(/machines cannot reach each other/g)).toHaveLength(1)
  })
})
