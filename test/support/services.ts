// Tasks and facts for the tests of NAT gateways, IAM and Route 53.
import { addedRecordSets } from '../../src/sandbox/route53/records.ts'
import { TRUST_EC2 } from './ec2.ts'

export const ZONE = 'example.test'

export const allow = (Action: string) => ({
  Version: '2012-10-17',
  Statement: [{ Effect: 'Allow', Action, Resource: '*' }],
})

export const role = (name: string, more = {}) => ({
  iam_role: { name, assume_role_policy_document: TRUST_EC2, ...more },
})

export const policy = (iam_name: string, policy_name: string, more = {}) => ({
  iam_policy: { iam_type: 'role', iam_name, policy_name, policy_json: allow('s3:GetObject'), ...more },
})

export const record = (label: string, value: string | undefined, more = {}) => ({
  route53: { state: 'present', zone: ZONE, record: `${label}.${ZONE}`, type: 'A', value, ...more },
})

export const NETWORK = [
  { ec2_vpc_net: { name: 'net', cidr_block: '10.1.0.0/16' }, register: 'net' },
  { ec2_vpc_igw: { vpc_id: '{{ net.vpc.id }}' } },
  { ec2_vpc_subnet: { vpc_id: '{{ net.vpc.id }}', cidr: '10.1.0.0/24' }, register: 'subnet' },
]

export const nat = (more = {}) => ({
  ec2_vpc_nat_gateway: { subnet_id: '{{ subnet.subnet.id }}', ...more },
  register: 'nat',
})

/** A zone that no stack made, with A records by their first labels. */
export async function theirZone({ route53 }, records: Record<string, string> = {}) {
  const { HostedZone } = await route53.createHostedZone({ Name: ZONE, CallerReference: 'theirs' })
  for (const [label, value] of Object.entries(records))
    await changeRecord({ route53 }, HostedZone.Id, 'CREATE', label, value)
  return HostedZone.Id
}

export function changeRecord({ route53 }, HostedZoneId: string, Action: string, label: string, Value: string) {
  const ResourceRecordSet = { Name: `${label}.${ZONE}`, Type: 'A', TTL: 3600, ResourceRecords: [{ Value }] }
  return route53.changeResourceRecordSets({ HostedZoneId, ChangeBatch: { Changes: [{ Action, ResourceRecordSet }] } })
}

/** Every added record's values, by its name within the zone. */
export const recordsIn = (ec2) =>
  Object.fromEntries(
    ec2
      .hostedZones()
      .flatMap(addedRecordSets)
      .map(({ Name, ResourceRecords = [] }) => [
        Name.replace(`.${ZONE}.`, ''),
        ResourceRecords.map(({ Value }) => Value).join(),
      ]),
  )
