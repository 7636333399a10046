import type { Instance, ModifyInstanceAttributeRequest } from '@aws-sdk/client-ec2'
import { exactly } from '../../../../../aws/ec2/filters.ts'
import { instanceName, instances, isProtected, stateOf } from '../../../../../aws/ec2/instance.ts'
import { networkInterfaces } from '../../../../../aws/ec2/network-interface.ts'
import { pollerOf } from '../../../../../aws/ec2/poller.ts'
import { isSameName } from '../../../../../aws/iam/names.ts'
import { isPlaceholder } from '../../../../../aws/placeholders.ts'
import { unlessDenied } from '../../../../../aws/runtime/errors.ts'
import { TAG } from '../../../../../core/ownership.ts'
import { ParameterError } from '../../../../sdk/read-arguments.ts'
import type { Aws } from '../../../aws-module.ts'
import { type Change, changeIf, refuseUnlessOurs, update, writeTags } from '../../../lifecycle.ts'
import { foresee, requireNamed } from '../../../named.ts'
import { attachment } from '../../network/interface-adjustments.ts'
import { type Blueprint, groupsOf, typesOf } from '../blueprint.ts'
import { findSubnet, groupIds } from '../lookups.ts'
import { power, withinLimit } from '../power.ts'

type Attribute = Omit<ModifyInstanceAttributeRequest, 'InstanceId'>

const modify = ({ ec2 }: Aws, { InstanceId }: Instance, attribute: Attribute) =>
  ec2.call('ModifyInstanceAttribute', { InstanceId, ...attribute })

/** Applies what can change on an instance that exists. Says what it changed. */
export async function reconfigure(aws: Aws, instance: Instance, blueprint: Blueprint, seconds: number) {
  const changes = isPlaceholder(instance.InstanceId)
    ? []
    : [
        ...(await groupChanges(aws, instance, blueprint)),
        ...(await attributeChanges(aws, instance, blueprint)),
        ...(await interfaceChanges(aws, instance, blueprint)),
        ...sourceDestChanges(aws, instance, blueprint),
        ...optionChanges(aws, instance, blueprint),
        ...(await profileChanges(aws, instance, blueprint)),
        ...protectChanges(aws, instance, blueprint),
        // In a stack, another type is drift.
        ...(aws.stack && blueprint.request.ImageId ? [] : hardwareChanges(aws, instance, blueprint, seconds)),
      ]
  const { tags, purgeTags } = blueprint
  const { changed, resource } = await update(aws, instances, instance, {
    name: instanceName(instance),
    tags,
    purgeTags,
    changes,
  })
  const stale = changes.length > 0 && !aws.task.check
  const id = instances.idOf(instance)
  const fresh =
    stale &&
    (await pollerOf(aws.ec2).watch({
      ids: [id],
      signal: aws.ec2.signal,
      decide: (seen) => seen.instances.get(id) ?? null,
    }))
  return {
    changed,
    changes: changes.map(({ what }) => what),
    instance: fresh ? { ...fresh, Tags: resource.Tags } : resource,
  }
}

async function groupChanges(aws: Aws, instance: Instance, { request }: Blueprint): Promise<Change[]> {
  const wanted = groupsOf(request)
  if (wanted.length === 0) return []
  const found = instance.SecurityGroups ?? []
  const isWanted = found.map(
    ({ GroupId = '', GroupName = '' }) => wanted.includes(GroupId) || wanted.includes(GroupName),
  )
  if (found.length === new Set(wanted).size && !isWanted.includes(false)) return []
  // An instance that has drifted to another subnet may be in a VPC that lacks these groups.
  const subnet = aws.stack && request.SubnetId !== instance.SubnetId && request.SubnetId
  if (subnet && (await findSubnet(aws, subnet))?.VpcId !== instance.VpcId) return []
  const Groups = [...new Set(await groupIds(aws, wanted, instance.VpcId))].sort()
  if (
    Groups.join() ===
    found
      .map(({ GroupId }) => GroupId)
      .sort()
      .join()
  ) {
    return []
  }
  if ((instance.NetworkInterfaces?.length ?? 0) > 1) {
    const hint = 'It has several network interfaces. Give each its groups with ec2_eni.'
    aws.task.warn(`${instanceName(instance)} keeps its security groups`, hint)
    return []
  }
  const what = `groups: ${found.map(({ GroupName }) => GroupName).join(', ')} -> ${wanted.join(', ')}`
  const SecurityGroups = Groups.map((GroupId) => ({ GroupId }))
  if (aws.task.check) foresee(aws, instances, { ...instance, SecurityGroups, NetworkInterfaces: [] })
  return [{ what, apply: () => modify(aws, instance, { Groups }) }]
}

/** Interfaces that the task no longer names stay attached, as in Ansible. In a stack, another first one is drift. */
async function interfaceChanges(aws: Aws, instance: Instance, { request }: Blueprint): Promise<Change[]> {
  const held = instance.NetworkInterfaces?.map(({ NetworkInterfaceId }) => NetworkInterfaceId) ?? []
  const changes: Change[] = []
  for (const { NetworkInterfaceId: id, DeviceIndex } of request.NetworkInterfaces ?? []) {
    if (!id || held.includes(id) || (aws.stack && DeviceIndex === 0)) continue
    changes.push(attachment(aws, await requireNamed(aws, networkInterfaces, id), instance, DeviceIndex))
  }
  return changes
}

/** These are not in a listing, so each costs a call, which is made only if the task gives the setting. */
async function attributeChanges(aws: Aws, instance: Instance, { request }: Blueprint): Promise<Change[]> {
  const { DisableApiTermination: protect, InstanceInitiatedShutdownBehavior: onShutdown } = request
  const read = (Attribute: 'disableApiTermination' | 'instanceInitiatedShutdownBehavior') =>
    aws.ec2.call('DescribeInstanceAttribute', { InstanceId: instance.InstanceId, Attribute })
  const isLocked = protect !== undefined && (await read('disableApiTermination')).DisableApiTermination?.Value === true
  const behaviour =
    onShutdown && (await read('instanceInitiatedShutdownBehavior')).InstanceInitiatedShutdownBehavior?.Value
  return [
    ...changeIf('termination_protection', isLocked, protect, (Value) =>
      modify(aws, instance, { DisableApiTermination: { Value } }),
    ),
    ...changeIf('on shutdown', behaviour || 'stop', onShutdown, (Value) =>
      modify(aws, instance, { InstanceInitiatedShutdownBehavior: { Value } }),
    ),
  ]
}

/** RunInstances has no parameter for it, so a new instance needs this too. */
export function sourceDestChanges(aws: Aws, instance: Instance, { sourceDestCheck }: Blueprint): Change[] {
  return changeIf('source_dest_check', instance.SourceDestCheck ?? true, sourceDestCheck, (Value) =>
    modify(aws, instance, { SourceDestCheck: { Value } }),
  )
}

function protectChanges(aws: Aws, instance: Instance, { protect }: Blueprint): Change[] {
  if (protect) refuseUnlessOurs(aws, instances, instance, 'protect it')
  return changeIf('protect', isProtected(instance), protect, (on) =>
    writeTags(aws, instances, instance, on ? { set: new Map([[TAG.protect, 'true']]) } : { unset: [TAG.protect] }),
  )
}

function optionChanges({ ec2 }: Aws, instance: Instance, { request }: Blueprint): Change[] {
  const { InstanceId = '', MetadataOptions: found } = instance
  const { Monitoring, MetadataOptions = {} } = request
  const changes = changeIf(
    'monitoring',
    /^(enabled|pending)$/.test(instance.Monitoring?.State ?? ''),
    Monitoring?.Enabled,
    (on) =>
      on
        ? ec2.call('MonitorInstances', { InstanceIds: [InstanceId] })
        : ec2.call('UnmonitorInstances', { InstanceIds: [InstanceId] }),
  )
  const options = Object.entries(MetadataOptions).filter(
    ([key, value]) => found && value !== found[key as keyof typeof found],
  )
  if (options.length > 0) {
    const what = `metadata options: ${options.map(([key, value]) => `${key}=${value}`).join(', ')}`
    changes.push({ what, apply: () => ec2.call('ModifyInstanceMetadataOptions', { InstanceId, ...MetadataOptions }) })
  }
  return changes
}

async function profileChanges({ ec2, task }: Aws, instance: Instance, { request }: Blueprint): Promise<Change[]> {
  const [{ InstanceId }, { IamInstanceProfile }] = [instance, request]
  const wanted = (IamInstanceProfile?.Arn ?? IamInstanceProfile?.Name)?.split('/').at(-1)
  const held = instance.IamInstanceProfile?.Arn?.split('/').at(-1)
  if (!wanted || isSameName(wanted, held)) return []
  const change = (apply: () => Promise<unknown>) => changeIf('instance profile', held, wanted, apply)
  if (!held) return change(() => ec2.call('AssociateIamInstanceProfile', { InstanceId, IamInstanceProfile }))
  const keep = (hint: string) => {
    task.warn(`${instanceName(instance)} keeps the instance profile ${held}`, hint)
    return []
  }
  if (stateOf(instance) !== 'running')
    return keep('EC2 replaces it only on a running instance. Run again once it runs.')
  const Filters = exactly({ 'instance-id': InstanceId, state: 'associated' })
  const associations = await ec2
    .list('DescribeIamInstanceProfileAssociations', { Filters }, (page) => page.IamInstanceProfileAssociations)
    .catch(unlessDenied)
  const { AssociationId } = associations?.find((each) => each.InstanceId === InstanceId) ?? {}
  if (AssociationId)
    return change(() => ec2.call('ReplaceIamInstanceProfileAssociation', { AssociationId, IamInstanceProfile }))
  return keep(
    associations
      ? 'Run again, once the last change has taken effect.'
      : "Give the credentials the policy in muster's docs/iam.md.",
  )
}

function hardwareChanges(aws: Aws, instance: Instance, blueprint: Blueprint, seconds: number): Change[] {
  const { request } = blueprint
  const type = typesOf(blueprint).includes(instance.InstanceType ?? '') ? undefined : request.InstanceType
  async function whileStopped(attribute: Attribute) {
    const stopped = await power(aws, [instance], { state: 'stopped', wait: true, seconds })
    await modify(aws, instance, attribute)
    const wasUp = ['pending', 'running'].includes(stateOf(instance))
    if (wasUp) {
      await power(aws, stopped.instances, { state: 'running', wait: true, seconds }, Boolean(instance.PublicIpAddress))
    }
  }
  const changes = [
    ...changeIf('type', instance.InstanceType, type, (Value) => whileStopped({ InstanceType: { Value } })),
    ...changeIf('ebs_optimized', instance.EbsOptimized ?? false, request.EbsOptimized || undefined, (Value) =>
      whileStopped({ EbsOptimized: { Value } }),
    ),
  ]
  // With its image the task would only have reported drift, so an empty variable must not be what stops a host.
  if (aws.stack && blueprint.hasBlankImage && changes[0]) {
    const message = `image_id is empty, so this task would stop ${instanceName(instance)} to change it (${changes[0].what})`
    throw new ParameterError('image_id', message, 'Give the image, or leave image_id out if that is what you mean.')
  }
  return changes.length > 0 && withinLimit(aws, [instance], 'resized').length > 0 ? changes : []
}
