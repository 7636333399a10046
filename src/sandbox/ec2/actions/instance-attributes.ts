import type { _InstanceType, InstanceAttribute } from '@aws-sdk/client-ec2'
import { ApiError } from '../../api/api-error.ts'
import { invalidCombination, invalidValue } from '../errors.ts'
import { architectureOf } from '../instance-types.ts'
import type { Instance } from '../records.ts'
import type { Region } from '../region.ts'
import type { Handlers, Request } from './handlers.ts'
import { instanceView } from './instance-view.ts'
import { checkUserData } from './launch-plan.ts'
import { groupsIn } from './lookups.ts'
import { attachmentOf } from './volumes.ts'

type Modification = Request<'ModifyInstanceAttribute'>

function attributesOf(region: Region, instance: Instance): Record<string, InstanceAttribute> {
  const view = instanceView(region, instance)
  return {
    instanceType: { InstanceType: { Value: view.InstanceType } },
    userData: { UserData: { Value: view.userData } },
    disableApiTermination: { DisableApiTermination: { Value: view.disableApiTermination } },
    disableApiStop: { DisableApiStop: { Value: view.disableApiStop } },
    instanceInitiatedShutdownBehavior: { InstanceInitiatedShutdownBehavior: { Value: view.shutdownBehavior } },
    ebsOptimized: { EbsOptimized: { Value: view.EbsOptimized } },
    sourceDestCheck: { SourceDestCheck: { Value: view.SourceDestCheck } },
    rootDeviceName: { RootDeviceName: { Value: view.RootDeviceName } },
    kernel: { KernelId: { Value: view.KernelId } },
    ramdisk: { RamdiskId: { Value: view.RamdiskId } },
    productCodes: { ProductCodes: view.ProductCodes },
    sriovNetSupport: { SriovNetSupport: { Value: view.SriovNetSupport } },
    enclaveOptions: { EnclaveOptions: view.EnclaveOptions },
    groupSet: { Groups: view.SecurityGroups },
    blockDeviceMapping: { BlockDeviceMappings: view.BlockDeviceMappings },
  }
}

/** `Attribute` with `Value` is another way to write the simple attributes. */
function longForm({ InstanceId, DryRun, Attribute, Value, ...named }: Modification): Omit<Modification, 'InstanceId'> {
  if (!Attribute) return named
  const name = Attribute.charAt(0).toUpperCase() + Attribute.slice(1)
  return { ...named, [name]: { Value: Value === 'true' || Value === 'false' ? Value === 'true' : Value } }
}

function modify(region: Region, instance: Instance, wanted: Omit<Modification, 'InstanceId'>): void {
  const [primary] = instance.interfaces
  const needsStop = wanted.InstanceType ?? wanted.UserData ?? wanted.EbsOptimized
  if (!primary || (needsStop && instance.state !== 'stopped')) {
    throw new ApiError('IncorrectInstanceState', `The instance '${instance.id}' is not in the 'stopped' state.`)
  }
  if (wanted.InstanceType) {
    const { Value = '' } = wanted.InstanceType
    if (architectureOf(Value) !== instance.Architecture) throw invalidCombination(`'${Value}' has another architecture`)
    instance.InstanceType = Value as _InstanceType
  } else if (wanted.UserData) {
    const userData = Buffer.from(wanted.UserData.Value ?? []).toString('base64')
    checkUserData(userData)
    instance.userData = userData
  } else if (wanted.DisableApiTermination) {
    if (instance.InstanceLifecycle === 'spot') {
      throw new ApiError('UnsupportedOperation', 'A spot instance has no termination protection')
    }
    instance.disableApiTermination = wanted.DisableApiTermination.Value === true
  } else if (wanted.BlockDeviceMappings) {
    const updates = wanted.BlockDeviceMappings.map(({ DeviceName, Ebs }) => {
      const attachment = instance.volumes
        .map((volume) => attachmentOf(volume, instance))
        .find((each) => each?.Device === DeviceName)
      if (!attachment) {
        throw new ApiError('InvalidInstanceAttributeValue', `No device is currently mapped at ${DeviceName}`)
      }
      return { attachment, Ebs }
    })
    for (const { attachment, Ebs } of updates) attachment.DeleteOnTermination = Ebs?.DeleteOnTermination ?? true
  } else if (wanted.DisableApiStop) {
    instance.disableApiStop = wanted.DisableApiStop.Value === true
  } else if (wanted.EbsOptimized) {
    instance.EbsOptimized = wanted.EbsOptimized.Value
  } else if (wanted.SourceDestCheck) {
    primary.SourceDestCheck = wanted.SourceDestCheck.Value
  } else if (wanted.Groups) {
    primary.groups = groupsIn(region, primary.subnet.vpc, wanted.Groups)
  } else if (wanted.InstanceInitiatedShutdownBehavior) {
    instance.shutdownBehavior = wanted.InstanceInitiatedShutdownBehavior.Value ?? 'stop'
  } else {
    throw invalidValue(`The sandbox cannot change the attribute ${Object.keys(wanted)}`)
  }
}

const monitor =
  (State: 'enabled' | 'disabled') =>
  (region: Region, { InstanceIds }: Request<'MonitorInstances'>) => ({
    InstanceMonitorings: region.instances
      .getAll(InstanceIds)
      .map((instance) => Object.assign(instance, { Monitoring: { State } })),
  })

export const instanceAttributeActions = {
  DescribeInstanceAttribute(region, { InstanceId, Attribute = '' }) {
    const attributes = attributesOf(region, region.instances.get(InstanceId))
    if (!Object.hasOwn(attributes, Attribute)) {
      throw invalidValue(`The sandbox has no instance attribute '${Attribute}'`)
    }
    return { InstanceId, ...attributes[Attribute] }
  },

  ModifyInstanceAttribute(region, request) {
    const wanted = longForm(request)
    if (Object.keys(wanted).length !== 1) throw invalidCombination('A call changes exactly one attribute')
    modify(region, region.instances.get(request.InstanceId), wanted)
  },

  ModifyInstanceMetadataOptions(region, { InstanceId, ...options }) {
    const instance = region.instances.get(InstanceId)
    instance.MetadataOptions = { ...instance.MetadataOptions, ...options }
    return { InstanceId, InstanceMetadataOptions: instance.MetadataOptions }
  },

  MonitorInstances: monitor('enabled'),
  UnmonitorInstances: monitor('disabled'),
} satisfies Handlers
