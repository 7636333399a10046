import { EC2 } from '@aws-sdk/client-ec2'
import { ElasticLoadBalancingV2 } from '@aws-sdk/client-elastic-load-balancing-v2'
import { IAM } from '@aws-sdk/client-iam'
import { Route53 } from '@aws-sdk/client-route-53'
import { SecretsManager } from '@aws-sdk/client-secrets-manager'
import { SSM } from '@aws-sdk/client-ssm'
import { onTestFinished } from 'vitest'
import { type Call, startEc2 } from '../../src/sandbox/ec2/server.ts'
import { healthOf } from '../../src/sandbox/elb/targets.ts'
import { addedRecordSets } from '../../src/sandbox/route53/records.ts'

process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED = 'true'

/** The sandbox takes any image id. */
export const IMAGE = 'ami-0123456789abcdef0'

/** What RunInstances needs at the least. */
export const ONE_INSTANCE = { ImageId: IMAGE, InstanceType: 't3.micro', MinCount: 1, MaxCount: 1 } as const

export const instancesOf = async (client: EC2, input = {}) =>
  (await client.describeInstances(input)).Reservations.flatMap(({ Instances }) => Instances)

/** For the real SDK: dummy credentials and no retries, so that a test sees each answer as it is. */
const settings = (endpoint: string, { region = 'us-east-1', accessKeyId = 'test' } = {}) => ({
  endpoint,
  region,
  credentials: { accessKeyId, secretAccessKey: 'test' },
  maxAttempts: 1,
})

export const ec2Client = (endpoint: string, caller?) => new EC2(settings(endpoint, caller))
export const elbClient = (endpoint: string, caller?) => new ElasticLoadBalancingV2(settings(endpoint, caller))
export const iamClient = (endpoint: string, caller?) => new IAM(settings(endpoint, caller))
export const route53Client = (endpoint: string, caller?) => new Route53(settings(endpoint, caller))

/** A trust policy that lets instances take a role. */
export const TRUST_EC2 = JSON.stringify({
  Version: '2012-10-17',
  Statement: [{ Effect: 'Allow', Principal: { Service: 'ec2.amazonaws.com' }, Action: 'sts:AssumeRole' }],
})

export const tagsOf = ({ Tags = [] }) => Object.fromEntries(Tags.map(({ Key, Value }) => [Key, Value]))

export const tagged = (ResourceType, tags: Record<string, string>) => ({
  TagSpecifications: [{ ResourceType, Tags: Object.entries(tags).map(([Key, Value]) => ({ Key, Value })) }],
})

/** The error code with which a call is refused, or 'accepted'. */
export const refusal = (call: Promise<unknown>) =>
  call.then(
    () => 'accepted',
    (error) => error.name,
  )

/** What did not come with the account: not the default VPC, nor the parts that come and go with something else. */
function madeIn(region) {
  const inDefaultVpc = ({ VpcId }) => region.vpcs.peek(VpcId)?.IsDefault
  return [
    ...region.instances.all().filter(({ state }) => state !== 'terminated' && state !== 'shutting-down'),
    ...region.spotRequests.all().filter(({ State }) => State === 'active'),
    ...region.keyPairs.all(),
    ...region.groups.all().filter(({ GroupName }) => GroupName !== 'default'),
    ...region.vpcs.all().filter(({ IsDefault }) => !IsDefault),
    ...region.subnets.all().filter(({ DefaultForAz }) => !DefaultForAz),
    ...region.gateways.all().filter(({ Attachments }) => !Attachments.some(inDefaultVpc)),
    ...region.natGateways.all().filter(({ State }) => State !== 'deleted'),
    ...region.routeTables.all().filter(({ Associations }) => !Associations.some(({ Main }) => Main)),
    ...region.addresses.all(),
    ...[region.snapshots, region.images, region.launchTemplates, region.placementGroups].flatMap((each) => each.all()),
    ...region.volumes.all().filter(({ Attachments }) => !Attachments[0]?.DeleteOnTermination),
    ...region.interfaces
      .all()
      .filter(({ Attachment, RequesterManaged }) => !Attachment?.DeleteOnTermination && !RequesterManaged),
  ]
}

/** Roles and profiles by ARN, zones by id, and record sets as `NAME TYPE` or `NAME TYPE IDENTIFIER`. */
function madeGlobally({ iam, dns }): string[] {
  const nameOf = ({ Name, Type, SetIdentifier }) => [Name, Type, SetIdentifier].filter(Boolean).join(' ')
  return [
    ...[...iam.roles.values(), ...iam.profiles.values()].map(({ Arn }) => Arn),
    ...[...dns.zones.values()].flatMap((zone) => [zone.id, ...addedRecordSets(zone).map(nameOf)]),
  ]
}

/** An EC2 sandbox in this process, which the caller closes. */
export async function openEc2(options: Parameters<typeof startEc2>[0] = {}) {
  const server = await startEc2(options)
  return Object.assign(server, {
    /** For `muster(args, { env })`. */
    env: { AWS_ENDPOINT_URL: server.endpoint },
    /** In the account and region that `muster()` uses by default. */
    client: ec2Client(server.endpoint),
    iam: iamClient(server.endpoint),
    route53: route53Client(server.endpoint),
    elb: elbClient(server.endpoint),
    ssm: (caller?) => new SSM(settings(server.endpoint, caller)),
    secrets: new SecretsManager(settings(server.endpoint)),
    /** These give the sandbox's own records, of every account and region, whatever the lag. */
    natGateways: () => server.regions().flatMap((region) => region.natGateways.all()),
    balancers: () => server.regions().flatMap(({ elb }) => [...elb.balancers.values()]),
    targetGroups: () => server.regions().flatMap(({ elb }) => [...elb.groups.values()]),
    /** How each target of any group is. */
    targets: () =>
      server.regions().flatMap((region) =>
        [...region.elb.groups.values()].flatMap((group) =>
          group.targets.map((each) => ({
            id: each.Id,
            group: group.TargetGroupName,
            state: healthOf(region, group, each).State,
          })),
        ),
      ),
    roles: () => server.accounts().flatMap(({ iam }) => [...iam.roles.values()]),
    instanceProfiles: () => server.accounts().flatMap(({ iam }) => [...iam.profiles.values()]),
    hostedZones: () => server.accounts().flatMap(({ dns }) => [...dns.zones.values()]),
    /** Instances that are neither terminated nor on their way there. */
    live: () => server.instances().filter(({ state }) => state !== 'terminated' && state !== 'shutting-down'),
    /** The ids of all that has been made and not removed, in every account and region. */
    leftovers: (): string[] => [
      ...server.regions().flatMap((region) => madeIn(region).map(({ id }) => id)),
      ...server.regions().flatMap(({ elb }) => [...elb.balancers.keys(), ...elb.groups.keys()]),
      ...server.accounts().flatMap(madeGlobally),
    ],
    /** Runs `act` once a call of this name has been carried out, before its reply. */
    whenCalled(action: string, act: () => unknown) {
      return server.onCall((call) => (call.action === action && call.moment === 'after' ? act() : undefined))
    },
    /** Runs `act` at the nth call from now. The call waits for it, and is cut off if it gives 'drop'. */
    atCall(nth: number, act: (call: Call) => unknown, moment: Call['moment'] = 'after') {
      const number = server.totals.calls + nth
      return server.onCall((call) => call.number === number && call.moment === moment && act(call))
    },
  })
}

/** An EC2 sandbox that lasts for the current test. */
export async function ec2ForTest(options?: Parameters<typeof startEc2>[0]) {
  const ec2 = await openEc2(options)
  onTestFinished(() => ec2.close())
  return ec2
}
