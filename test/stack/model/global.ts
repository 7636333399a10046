// What the account has outside EC2: roles, profiles, zones, records and load balancers.
import { addedRecordSets } from '../../../src/sandbox/route53/records.ts'
import { TRUST_EC2 } from '../../support/ec2.ts'
import { handleOf, STACK, THEIR_ZONE } from './files.ts'

/** What each holds, by the id that muster gives it. A record's marker is part of the record. */
export function globalResources(ec2): Map<string, unknown> {
  const records = ec2.hostedZones().flatMap((zone) =>
    addedRecordSets(zone)
      .filter(({ Name }) => !Name.startsWith('_muster-'))
      .map((set) => [
        `${zone.id}/${set.Name.slice(0, -1).replace('\\052', '*')}/${set.Type}`,
        [set, zone.recordSets.find(({ Name }) => Name === `_muster-a.${set.Name}`)],
      ]),
  )
  return new Map([
    ...ec2.roles().map((role) => [role.RoleId, [role, [...role.attachedArns], [...role.inlinePolicies]]]),
    ...ec2.instanceProfiles().map((profile) => [profile.InstanceProfileId, profile]),
    ...ec2.hostedZones().map((zone) => [zone.id, [zone.comment, [...zone.tags]]]),
    ...records,
    ...[...ec2.balancers(), ...ec2.targetGroups()].map(({ arn, tags }) => [
      arn.replace(/^.*:(loadbalancer\/)?/, ''),
      tags,
    ]),
  ])
}

/** A role of this stack's namesake in another region, a record of no stack's, and a record and a target group of another stack's. */
export async function makeGlobalBystanders({ iam, route53, elb }) {
  await elb.createTargetGroup({
    Name: 'theirs',
    TargetType: 'lambda',
    Tags: [{ Key: 'muster:stack', Value: `${STACK}2` }],
  })
  const Tags = [
    { Key: 'muster:stack', Value: STACK },
    { Key: 'muster:region', Value: 'eu-west-1' },
  ]
  await iam.createRole({ RoleName: 'elsewhere', AssumeRolePolicyDocument: TRUST_EC2, Tags })
  await iam.createInstanceProfile({ InstanceProfileName: 'elsewhere', Tags })
  await iam.addRoleToInstanceProfile({ InstanceProfileName: 'elsewhere', RoleName: 'elsewhere' })
  const { HostedZone } = await route53.createHostedZone({ Name: THEIR_ZONE, CallerReference: 'theirs' })
  const Changes = [
    [handleOf('db'), 'A', '10.0.0.1'],
    [handleOf('cache'), 'A', '10.0.0.1'],
    [`_muster-a.${handleOf('cache')}`, 'TXT', `"muster:stack=${STACK}2"`],
  ].map(([name, Type, Value]) => ({
    Action: 'CREATE',
    ResourceRecordSet: { Name: `${name}.${THEIR_ZONE}`, Type, TTL: 3600, ResourceRecords: [{ Value }] },
  }))
  await route53.changeResourceRecordSets({ HostedZoneId: HostedZone.Id, ChangeBatch: { Changes } })
}
