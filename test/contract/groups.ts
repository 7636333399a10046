import { refusal } from '../support/ec2.ts'
import type { Clause } from './clause.ts'

const PUBLIC_KEY = 'ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIH340wpVRyetH1eu0n/U0lNiT6MwLV8XK0KsFyLzd7Ud'
const sshFrom = (...blocks) => [
  { IpProtocol: 'tcp', FromPort: 22, ToPort: 22, IpRanges: blocks.map((CidrIp) => ({ CidrIp })) },
]

export const groupClauses: Clause[] = [
  {
    says: 'a key name is taken once, and can be deleted twice',
    async observe({ client, unique: KeyName }) {
      const add = () => refusal(client.importKeyPair({ KeyName, PublicKeyMaterial: Buffer.from(PUBLIC_KEY) }))
      const remove = () => refusal(client.deleteKeyPair({ KeyName }))
      return [
        await add(),
        await add(),
        await remove(),
        await remove(),
        await refusal(client.describeKeyPairs({ KeyNames: [KeyName] })),
      ]
    },
    ec2: ['accepted', 'InvalidKeyPair.Duplicate', 'accepted', 'accepted', 'InvalidKeyPair.NotFound'],
  },
  {
    says: 'what is not a public key is refused',
    observe: ({ client, unique }) =>
      refusal(client.importKeyPair({ KeyName: unique, PublicKeyMaterial: Buffer.from('junk') })),
    ec2: 'InvalidKey.Format',
    moto: 'InvalidKeyPair.Format',
  },
  {
    says: 'a created key comes with its private half',
    observe: async ({ client, unique }) => (await client.createKeyPair({ KeyName: unique })).KeyMaterial.split('\n')[0],
    ec2: '-----BEGIN RSA PRIVATE KEY-----',
  },
  {
    says: 'a group name is taken once in each VPC',
    async observe({ group, network }) {
      await group()
      return [await refusal(group()), await refusal(group('', (await network()).VpcId))]
    },
    ec2: ['InvalidGroup.Duplicate', 'accepted'],
  },
  {
    says: 'a new group lets nothing in and everything out',
    async observe({ client, group }) {
      const [made] = (await client.describeSecurityGroups({ GroupIds: [await group()] })).SecurityGroups
      return [
        made.IpPermissions,
        made.IpPermissionsEgress.map(({ IpProtocol, FromPort, IpRanges }) => [IpProtocol, FromPort, IpRanges]),
      ]
    },
    ec2: [[], [['-1', undefined, [{ CidrIp: '0.0.0.0/0' }]]]],
  },
  {
    says: 'rules for one port are listed together, added once and revoked once',
    async observe({ client, group }) {
      const GroupId = await group()
      const allow = (block) => refusal(client.authorizeSecurityGroupIngress({ GroupId, IpPermissions: sshFrom(block) }))
      const revoke = (block) => refusal(client.revokeSecurityGroupIngress({ GroupId, IpPermissions: sshFrom(block) }))
      const added = [await allow('10.0.0.0/8'), await allow('192.0.2.0/24'), await allow('10.0.0.0/8')]
      const [{ IpPermissions }] = (await client.describeSecurityGroups({ GroupIds: [GroupId] })).SecurityGroups
      return [
        ...added,
        IpPermissions.map(({ IpRanges }) => IpRanges.length),
        await revoke('10.0.0.0/8'),
        await revoke('10.0.0.0/8'),
      ]
    },
    ec2: ['accepted', 'accepted', 'InvalidPermission.Duplicate', [2], 'accepted', 'InvalidPermission.NotFound'],
  },
  {
    says: 'a group cannot be deleted while an instance uses it',
    async observe({ client, group, launch }) {
      const GroupId = await group()
      await launch({ SecurityGroupIds: [GroupId] })
      return refusal(client.deleteSecurityGroup({ GroupId }))
    },
    ec2: 'DependencyViolation',
    moto: 'accepted',
  },
  {
    says: 'a group cannot be deleted while another names it',
    async observe({ client, group }) {
      const [named, naming] = [await group('a'), await group('b')]
      const IpPermissions = [{ IpProtocol: '-1', UserIdGroupPairs: [{ GroupId: named }] }]
      await client.authorizeSecurityGroupIngress({ GroupId: naming, IpPermissions })
      return refusal(client.deleteSecurityGroup({ GroupId: named }))
    },
    ec2: 'DependencyViolation',
    moto: 'accepted',
  },
]
