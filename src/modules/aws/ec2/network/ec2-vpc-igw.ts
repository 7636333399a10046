import type { InternetGateway } from '@aws-sdk/client-ec2'
import { exactly } from '../../../../aws/ec2/filters.ts'
import { internetGateways } from '../../../../aws/ec2/internet-gateway.ts'
import { vpcs } from '../../../../aws/ec2/vpc.ts'
import { userTagsOf } from '../../../../aws/tags.ts'
import { MusterError } from '../../../../core/errors.ts'
import { type Arguments, boolean, oneOf, text } from '../../../sdk/params.ts'
import { ParameterError } from '../../../sdk/read-arguments.ts'
import { type Aws, awsModule } from '../../aws-module.ts'
import { type Adjustment, converge } from '../../converge.ts'
import { findInSlot, refuseEmpty, requireOneOf, taskSlot } from '../../identity.ts'
import { refuseIfForeign, refuseUnlessOurs, remove } from '../../lifecycle.ts'
import { findNamed, nameOf, planned, requireNamed } from '../../named.ts'
import { tagParams } from '../../shared-params.ts'

const params = {
  vpc_id: text(),
  internet_gateway_id: text(),
  force_attach: boolean().default(false).describe('Move the gateway from the VPC that it is attached to.'),
  detach_vpc: boolean().default(false),
  state: oneOf('present', 'absent').default('present'),
  ...tagParams,
}
type Args = Arguments<typeof params>

export const ec2VpcIgw = awsModule({
  name: 'ec2_vpc_igw',
  summary: "Create, attach or remove a VPC's internet gateway.",
  manages: [internetGateways],
  params,
  prepare(args, task) {
    refuseEmpty(args, 'vpc_id', 'internet_gateway_id')
    if (args.state === 'absent' || args.detach_vpc) {
      requireOneOf(args, 'find the gateway', 'vpc_id', 'internet_gateway_id')
    }
    if (args.force_attach && args.detach_vpc) {
      throw new ParameterError('detach_vpc', 'force_attach and detach_vpc contradict each other')
    }
    if (args.force_attach) requireOneOf(args, 'use force_attach', 'vpc_id')
    return args.vpc_id ?? args.internet_gateway_id ?? taskSlot(task)
  },

  async run(aws, args, slot) {
    const { vpc_id, tags } = args
    const found = await find(aws, args, slot)
    if (args.state === 'absent') {
      if (found && vpc_id && (vpcOf(found) ?? vpc_id) !== vpc_id) {
        throw new MusterError(
          `internet gateway ${found.InternetGatewayId} is attached to ${vpcOf(found)}, not to ${vpc_id}`,
        )
      }
      if (found) await remove(aws, internetGateways, found, nameOf(internetGateways, found))
      return { changed: found !== undefined }
    }
    if (args.detach_vpc && !found) return { changed: false }
    const vpc = vpc_id ? await requireNamed(aws, vpcs, vpc_id) : undefined
    if (vpc && !args.detach_vpc && (!found || vpcOf(found) !== vpc_id)) {
      refuseIfForeign(aws, vpcs, vpc, 'attach a gateway to it')
    }
    const { changed, resource } = await converge(aws, internetGateways, found, {
      name: tags?.get('Name') ?? (vpc ? `${nameOf(vpcs, vpc)} gateway` : slot),
      tags,
      purgeTags: args.purge_tags,
      adjustments: (gateway) => adjustments(aws, args, gateway),
      creation: () => ({
        slot,
        find: () => find(aws, args, slot),
        send: async (tags) =>
          (await aws.ec2.call('CreateInternetGateway', { TagSpecifications: internetGateways.tagSpecifications(tags) }))
            .InternetGateway,
        planned: (InternetGatewayId, Tags) => ({
          InternetGatewayId,
          Tags,
          Attachments: vpc_id ? [{ VpcId: vpc_id, State: 'attached' as const }] : [],
        }),
      }),
    })
    return {
      changed,
      gateway_id: resource.InternetGatewayId,
      vpc_id: vpcOf(resource) ?? null,
      tags: userTagsOf(resource),
    }
  },
})

const vpcOf = ({ Attachments }: InternetGateway) => Attachments?.[0]?.VpcId

export async function gatewayOfVpc(aws: Aws, vpcId: string): Promise<InternetGateway | undefined> {
  const listed = await internetGateways.list(aws.ec2, exactly({ 'attachment.vpc-id': vpcId }))
  return [...listed, ...planned(aws, internetGateways)].find((gateway) => vpcOf(gateway) === vpcId)
}

async function find(aws: Aws, { internet_gateway_id: id, vpc_id, state }: Args, slot: string) {
  if (id) return state === 'absent' ? findNamed(aws, internetGateways, id) : requireNamed(aws, internetGateways, id)
  // The slot finds one that an interrupted run created and did not get to attach.
  return (vpc_id ? await gatewayOfVpc(aws, vpc_id) : undefined) ?? findInSlot(aws, internetGateways, slot)
}

function adjustments(aws: Aws, { vpc_id, detach_vpc, force_attach }: Args, gateway: InternetGateway): Adjustment[] {
  const { InternetGatewayId } = gateway
  const present = vpcOf(gateway)
  const wanted = detach_vpc ? undefined : (vpc_id ?? present)
  if (present === wanted) return []
  const attach = {
    what: `attach to ${wanted}`,
    apply: () => aws.ec2.call('AttachInternetGateway', { InternetGatewayId, VpcId: wanted }),
  }
  if (!present) return [attach]
  if (wanted && !force_attach) {
    throw new MusterError(`internet gateway ${InternetGatewayId} is attached to ${present}`, {
      hint: `Set force_attach to move it to ${wanted}.`,
    })
  }
  refuseUnlessOurs(aws, internetGateways, gateway, `detach it from ${present}`)
  const detach = {
    what: `detach from ${present}`,
    apply: () => aws.ec2.call('DetachInternetGateway', { InternetGatewayId, VpcId: present }),
  }
  return wanted ? [detach, attach] : [detach]
}
