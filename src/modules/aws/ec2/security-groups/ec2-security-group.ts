import type { SecurityGroup } from '@aws-sdk/client-ec2'
import { findById } from '../../../../aws/ec2/kind.ts'
import { securityGroups } from '../../../../aws/ec2/security-group.ts'
import type { Tags } from '../../../../aws/tags.ts'
import { MusterError } from '../../../../core/errors.ts'
import { type Arguments, boolean, oneOf, text } from '../../../sdk/params.ts'
import { ParameterError } from '../../../sdk/read-arguments.ts'
import { type Aws, awsModule } from '../../aws-module.ts'
import { create } from '../../create.ts'
import { isOurs, remove, update } from '../../lifecycle.ts'
import { findNamed, planned } from '../../named.ts'
import { resourceFields } from '../../results.ts'
import { tagParams } from '../../shared-params.ts'
import { defaultSubnet, groupIds, groupsNamed } from '../instances/lookups.ts'
import { INBOUND, OUTBOUND, ruleChanges } from './group-changes.ts'
import { permissionOf, type Rule, rules, rulesIn } from './group-rules.ts'

const params = {
  name: text(),
  group_id: text().describe('Selects the group to remove.'),
  description: text(),
  vpc_id: text(),
  state: oneOf('present', 'absent').default('present'),
  rules: rules(),
  rules_egress: rules().aliases('egress_rules').describe('Without it, all traffic may leave.'),
  purge_rules: boolean().default(true),
  purge_rules_egress: boolean().aliases('purge_egress_rules').default(true),
  ...tagParams,
}
type Args = Arguments<typeof params>

const ALL_OUT: Rule = { protocol: '-1', from: undefined, to: undefined, via: 'ipv4', peer: '0.0.0.0/0' }

export const ec2SecurityGroup = awsModule({
  name: 'ec2_security_group',
  aliases: ['ec2_group'],
  summary: 'Create, change or remove a security group.',
  manages: [securityGroups],
  notes: ['Under `up`, rules are added to a group that existed before, but never purged from it.'],
  params,

  prepare({ state, name, group_id, description, rules, rules_egress }, task) {
    if (rules?.hasSourceless || rules_egress?.hasSourceless) {
      task.warn(
        'a rule names no source, so it allows nothing',
        'Give it cidr_ip, cidr_ipv6, ip_prefix, group_id or group_name.',
      )
    }
    const missing =
      state === 'absent' ? !name && !group_id && 'name' : (!name && 'name') || (!description && 'description')
    if (missing) throw new ParameterError(missing, `missing required arguments: ${missing}`)
  },

  async run(aws, args) {
    const { name = '', description = '', tags, purge_tags: purgeTags } = args
    const found = args.group_id
      ? await findNamed(aws, securityGroups, args.group_id)
      : await find(aws, name, args.vpc_id)
    if (args.state === 'absent') {
      if (found) await remove(aws, securityGroups, found, found.GroupName ?? name)
      return { changed: found !== undefined, group_id: null }
    }
    // A stack file words its groups' descriptions itself, so its user could do nothing about them.
    if (found && found.Description !== description && !name.startsWith(`muster/${aws.stack?.stack}/`)) {
      aws.task.warn(`the security group ${name} keeps its description: EC2 cannot change one`)
    }
    const group = found ?? (await make(aws, { name, description, tags, vpcId: args.vpc_id || undefined }))
    const changes = [
      ...ruleChanges(aws, group, INBOUND, await withGroupIds(aws, group, args.rules?.all ?? []), args.purge_rules),
      ...ruleChanges(aws, group, OUTBOUND, await outboundRules(aws, group, args), args.purge_rules_egress),
    ]
    const { changed, resource } = await update(aws, securityGroups, group, { name, tags, purgeTags, changes })
    const latest =
      changes.length > 0 && !aws.task.check && (await findById(aws.ec2, securityGroups, securityGroups.idOf(group)))
    return { changed: changed || !found, ...resourceFields({ ...(latest || resource), Tags: resource.Tags }) }
  },
})

/** Names are unique only within a VPC. With none given, it is the default VPC's group, or else the only one. */
async function find(aws: Aws, name: string, vpcId: string | undefined): Promise<SecurityGroup | undefined> {
  const named = [...(await groupsNamed(aws, name, vpcId || undefined)), ...(await plannedNamed(aws, name, vpcId))]
  const usable = named.filter((group) => isOurs(aws, group))
  if (vpcId || named.length === 0 || (named.length === 1 && usable.length === 1)) return named[0]
  const defaultVpc = (await defaultSubnet(aws))?.VpcId
  const inDefault = named.find(({ VpcId }) => VpcId === defaultVpc)
  if (inDefault || usable.length <= 1) return inDefault ?? usable[0]
  throw new MusterError(`${usable.length} VPCs have a security group named "${name}"`, { hint: 'Give vpc_id.' })
}

/** One task may name the default VPC by its id, and another by saying nothing. */
async function plannedNamed(aws: Aws, name: string, vpcId: string | undefined): Promise<SecurityGroup[]> {
  const named = planned(aws, securityGroups).filter(({ GroupName }) => GroupName === name)
  if (named.every(({ VpcId }) => VpcId === (vpcId ?? ''))) return named
  const defaultVpc = (await defaultSubnet(aws))?.VpcId
  return named.filter(({ VpcId }) => (VpcId || defaultVpc) === (vpcId || defaultVpc))
}

interface NewGroup {
  readonly name: string
  readonly description: string
  readonly vpcId: string | undefined
  readonly tags?: Tags | undefined
}

async function make(aws: Aws, { name, description, vpcId, tags }: NewGroup): Promise<SecurityGroup> {
  const basics = { GroupName: name, Description: description, VpcId: vpcId }
  const group = await create(aws, securityGroups, {
    name,
    tags,
    conflicts: ['InvalidGroup.Duplicate'],
    find: () => find(aws, name, vpcId),
    send: async (tags) =>
      aws.ec2.call('CreateSecurityGroup', { ...basics, TagSpecifications: securityGroups.tagSpecifications(tags) }),
    planned: (GroupId, Tags) => ({
      ...basics,
      VpcId: vpcId ?? '',
      GroupId,
      Tags,
      OwnerId: '',
      IpPermissions: [],
      IpPermissionsEgress: [permissionOf(ALL_OUT)],
    }),
  })
  if (!aws.task.check) aws.ec2.created.add(name)
  return group
}

async function outboundRules(aws: Aws, group: SecurityGroup, { rules_egress }: Args): Promise<Rule[]> {
  if (rules_egress) return withGroupIds(aws, group, rules_egress.all)
  const found = rulesIn(group.IpPermissionsEgress)
  // Saying nothing must not open up a group that someone else has narrowed.
  if (!isOurs(aws, group)) return found
  return [ALL_OUT, ...found.filter(({ protocol, peer }) => protocol === '-1' && peer === '::/0')]
}

async function withGroupIds(aws: Aws, group: SecurityGroup, given: readonly Rule[]): Promise<Rule[]> {
  const vpcId = group.VpcId || undefined
  const ids = new Map([[group.GroupName, securityGroups.idOf(group)]])
  for (const { via, peer: name, groupDescription: description } of given) {
    if (via !== 'group name' || ids.has(name)) continue
    const found = description ? await find(aws, name, vpcId) : undefined
    if (found) await update(aws, securityGroups, found, { name })
    const peer = description && (found ?? (await make(aws, { name, description, vpcId })))
    ids.set(name, peer ? securityGroups.idOf(peer) : ((await groupIds(aws, [name], vpcId))[0] ?? ''))
  }
  return given.map((rule) =>
    rule.via === 'group name' ? { ...rule, via: 'group', peer: ids.get(rule.peer) ?? '' } : rule,
  )
}
