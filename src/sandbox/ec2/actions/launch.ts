import { ApiError } from '../../api/api-error.ts'
import { invalidValue } from '../errors.ts'
import type { Instance, SpotRequest } from '../records.ts'
import type { Region } from '../region.ts'
import { newId } from '../table.ts'
import { grant } from './capacity.ts'
import type { Handlers, Request } from './handlers.ts'
import { instanceView, reservationsOf } from './instance-view.ts'
import { addInterface, attachInterface } from './interfaces.ts'
import { type LaunchPlan, planLaunch } from './launch-plan.ts'
import { isGone, start } from './lifecycle.ts'
import { freeAddresses } from './subnets.ts'
import { addVolume, attachVolume } from './volumes.ts'

type Launch = Request<'RunInstances'>

function addInstance(region: Region, plan: LaunchPlan, reservationId: string, AmiLaunchIndex: number): Instance {
  const { request, image, interfaces, tags } = plan
  const AvailabilityZone = interfaces[0]?.subnet.AvailabilityZone
  const instance = region.instances.add((id) => ({
    id,
    reservationId,
    state: 'pending',
    machine: 'none',
    epoch: 0,
    loginUser: image.loginUser,
    authorizedKey: plan.authorizedKey,
    userData: request.UserData,
    disableApiTermination: request.DisableApiTermination ?? false,
    disableApiStop: request.DisableApiStop ?? false,
    shutdownBehavior: request.InstanceInitiatedShutdownBehavior ?? 'stop',
    wantsPublicAddress: interfaces.length === 1 && interfaces.every((each) => each.wantsPublicAddress),
    interfaces: [],
    volumes: [],
    InstanceId: id,
    AmiLaunchIndex,
    ImageId: image.id,
    InstanceType: plan.type,
    Architecture: plan.architecture,
    KeyName: request.KeyName,
    KernelId: request.KernelId,
    RamdiskId: request.RamdiskId,
    ClientToken: request.ClientToken ?? '',
    IamInstanceProfile: plan.profile,
    Placement: { GroupName: '', Tenancy: 'default', ...request.Placement, AvailabilityZone },
    Monitoring: { State: request.Monitoring?.Enabled ? 'enabled' : 'disabled' },
    EbsOptimized: request.EbsOptimized ?? false,
    CpuOptions: { CoreCount: 1, ThreadsPerCore: 2, ...request.CpuOptions },
    HibernationOptions: { Configured: false, ...request.HibernationOptions },
    EnclaveOptions: { Enabled: false, ...request.EnclaveOptions },
    CapacityReservationSpecification: { CapacityReservationPreference: 'open' },
    MetadataOptions: {
      State: 'applied',
      HttpEndpoint: 'enabled',
      HttpTokens: 'optional',
      HttpPutResponseHopLimit: 1,
      HttpProtocolIpv6: 'disabled',
      InstanceMetadataTags: 'disabled',
      ...request.MetadataOptions,
    },
    ProductCodes: [],
    EnaSupport: true,
    Hypervisor: 'xen',
    VirtualizationType: 'hvm',
    PlatformDetails: image.PlatformDetails,
    UsageOperation: image.UsageOperation,
    RootDeviceType: 'ebs',
    RootDeviceName: image.RootDeviceName,
    Tags: plan.templateTags ? [...plan.templateTags, ...(tags.get('instance') ?? [])] : tags.get('instance'),
  }))
  for (const { existing, DeviceIndex, DeleteOnTermination, ...each } of interfaces) {
    const networkInterface = existing ?? addInterface(region, { ...each, Tags: tags.get('network-interface') })
    attachInterface(region, networkInterface, instance, { DeviceIndex, DeleteOnTermination })
  }
  for (const { device, settings, DeleteOnTermination } of plan.volumes) {
    const volume = addVolume(region, { ...settings, AvailabilityZone, Tags: tags.get('volume') })
    attachVolume(region, volume, instance, device, DeleteOnTermination)
  }
  region.world.launched++
  start(region, instance)
  return instance
}

function fulfil(spotRequest: SpotRequest, instance: Instance): void {
  Object.assign(instance, { InstanceLifecycle: 'spot', SpotInstanceRequestId: spotRequest.id })
  Object.assign(spotRequest, { InstanceId: instance.id, LaunchedAvailabilityZone: instance.Placement.AvailabilityZone })
}

function addSpotRequest(region: Region, plan: LaunchPlan): SpotRequest {
  const spotRequest: SpotRequest = region.spotRequests.add((id) => ({
    id,
    ...plan.spot,
    SpotInstanceRequestId: id,
    State: 'active',
    Status: { Code: 'fulfilled' },
    CreateTime: region.world.clock.date(),
    ProductDescription: 'Linux/UNIX',
    LaunchSpecification: { ImageId: plan.image.id, InstanceType: plan.type, KeyName: plan.request.KeyName },
    Tags: plan.tags.get('spot-instances-request'),
    relaunch() {
      // The replacement carries none of the launch's tags, which is what makes it easy to leak.
      const { TagSpecifications, ClientToken, ...again } = plan.request
      try {
        fulfil(spotRequest, addInstance(region, planLaunch(region, again, 1), newId('r'), 0))
      } catch (error) {
        if (!(error instanceof ApiError)) throw error
        Object.assign(spotRequest, { State: 'failed', Status: { Code: 'bad-parameters', Message: error.message } })
      }
    },
  }))
  return spotRequest
}

function launch(region: Region, request: Launch): Instance[] {
  const { MinCount = 0, MaxCount = 0 } = request
  if (MinCount < 1 || MaxCount < MinCount) throw invalidValue('MinCount must be at least 1, and at most MaxCount')
  const { type, interfaces, spot } = planLaunch(region, request, MinCount)
  const wanted = { type, zone: interfaces[0]?.subnet.AvailabilityZone, spot: spot !== undefined }
  const addresses = interfaces.flatMap(({ existing, subnet }) => (existing ? [] : freeAddresses(subnet)))
  const count = grant(region, wanted, MinCount, Math.min(MaxCount, ...addresses))
  const plan = planLaunch(region, request, count)
  const reservationId = newId('r')
  return Array.from({ length: count }, (_, index) => {
    const instance = addInstance(region, plan, reservationId, index)
    if (plan.spot) fulfil(addSpotRequest(region, plan), instance)
    return instance
  })
}

/** A token is good for one zone if the launch names a zone or a subnet, and else for the region. */
function tokenScope(region: Region, { Placement, SubnetId, NetworkInterfaces }: Launch): string {
  const subnet = region.subnets.peek(SubnetId ?? NetworkInterfaces?.[0]?.SubnetId)
  return `RunInstances ${Placement?.AvailabilityZone ?? subnet?.AvailabilityZone ?? region.name}`
}

const lastTermination = (instances: Instance[]) =>
  Math.max(...instances.map(({ terminatedAt = Number.POSITIVE_INFINITY }) => terminatedAt))

export const launchActions = {
  RunInstances(region, request) {
    const { made, repeated } = region.tokens.once(
      tokenScope(region, request),
      request,
      () => launch(region, request),
      lastTermination,
    )
    if (repeated && region.world.faults.deadTokenError && made.some(isGone)) {
      throw new ApiError('IdempotentInstanceTerminated', 'The client token belongs to a terminated instance')
    }
    const views = made.map((instance) => instanceView(region, instance))
    // EC2 has not attached the volumes yet when it replies to a launch.
    return reservationsOf(repeated ? views : views.map((view) => ({ ...view, BlockDeviceMappings: [] })))[0]
  },
} satisfies Handlers
