import { randomUUID } from 'node:crypto'
import { ec2Client, instancesOf, tagged } from '../support/ec2.ts'

/** One fact about EC2. */
export interface Clause {
  says: string
  observe(probe: Awaited<ReturnType<typeof probeOf>>): Promise<unknown>
  /** What EC2 is documented or reported to do, and so what the sandbox does. */
  ec2: unknown
  /** What moto does, where it differs. A release that mends it fails the test, so the mark cannot go stale. */
  moto?: unknown
}

export const UNKNOWN_ID = 'i-0000000000000000a'

const images = new Map<string, string>()

/** A client and short ways to set things up. All clauses share a server, so each tags what it makes with `unique`. */
export async function probeOf(endpoint: string) {
  const client = ec2Client(endpoint)
  const unique = randomUUID()
  if (!images.has(endpoint)) {
    const Filters = [{ Name: 'architecture', Values: ['x86_64'] }]
    images.set(endpoint, (await client.describeImages({ Owners: ['099720109477'], Filters })).Images[0].ImageId)
  }

  const instances = (input) => instancesOf(client, input)
  const run = ({ tags = {}, ...input } = {}) =>
    client.runInstances({
      ImageId: images.get(endpoint),
      InstanceType: 't3.micro',
      MinCount: 1,
      MaxCount: 1,
      ...tagged('instance', { case: unique, ...tags }),
      ...input,
    })

  return {
    endpoint,
    client,
    unique,
    mine: { Name: 'tag:case', Values: [unique] },
    run,
    instances,
    launch: async (input?) => (await run(input)).Instances[0].InstanceId,
    instance: async (id: string) => (await instances({ InstanceIds: [id] }))[0],
    group: async (name = '', VpcId?: string) =>
      (await client.createSecurityGroup({ GroupName: unique + name, Description: 'contract', VpcId })).GroupId,
    async network() {
      const { VpcId } = (await client.createVpc({ CidrBlock: '10.1.0.0/16' })).Vpc
      const place = { VpcId, CidrBlock: '10.1.1.0/24', AvailabilityZone: 'us-east-1a' }
      return { VpcId, SubnetId: (await client.createSubnet(place)).Subnet.SubnetId }
    },
    async gateway(VpcId: string) {
      const { InternetGatewayId } = (await client.createInternetGateway({})).InternetGateway
      await client.attachInternetGateway({ InternetGatewayId, VpcId })
      return { InternetGatewayId, VpcId }
    },
  }
}
