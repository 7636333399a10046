import type { VPC, VPCRegion } from '@aws-sdk/client-route-53'
import { isPlaceholder } from '../../../aws/placeholders.ts'
import { callerReference, hostedZones, type Zone } from '../../../aws/route53/hosted-zone.ts'
import { bareId, canonicalName } from '../../../aws/route53/names.ts'
import { route53Service } from '../../../aws/route53/service.ts'
import { ignoring } from '../../../aws/runtime/errors.ts'
import { tagsOf, userTagsOf } from '../../../aws/tags.ts'
import { MusterError } from '../../../core/errors.ts'
import { asBoolean } from '../../../core/value.ts'
import { type Arguments, listOf, oneOf, record, refused, text } from '../../sdk/params.ts'
import { ParameterError } from '../../sdk/read-arguments.ts'
import { type Aws, awsModule } from '../aws-module.ts'
import { type Adjustment, converge } from '../converge.ts'
import { creationTags } from '../create.ts'
import { onlyMatch, refuseEmpty } from '../identity.ts'
import { isOurs, remove, writeTags } from '../lifecycle.ts'
import { tagParams } from '../shared-params.ts'
import { route53Of, tagged, zonesNamed, zoneWithId } from './zones.ts'

const params = {
  zone: text().required(),
  comment: text().default(''),
  vpc_id: text().describe('With `vpc_region`, it makes the zone private.'),
  vpc_region: text(),
  vpcs: listOf(record({ id: text().required(), region: text().required() })),
  hosted_zone_id: text().describe('Which of several zones of that name. For `absent` it may be `all`.'),
  delegation_set_id: text(),
  dnssec: refused('muster does not manage DNSSEC, and leaves it as it is.', false),
  state: oneOf('present', 'absent').default('present'),
  ...tagParams,
}
type Args = Arguments<typeof params>

export const route53Zone = awsModule({
  name: 'route53_zone',
  summary: 'Create, change or remove a hosted zone.',
  service: route53Service,
  manages: [hostedZones],
  isBeyond: (written) => asBoolean(written.get('dnssec') ?? false) !== false,
  notes: [
    'Several public zones of one name are an error without `hosted_zone_id`. Ansible takes the first.',
    'The result has no `dnssec`.',
  ],
  params,
  prepare(args) {
    refuseEmpty(args, 'zone', 'vpc_id', 'vpc_region', 'hosted_zone_id')
    if ((args.vpc_id === undefined) !== (args.vpc_region === undefined)) {
      throw new ParameterError('vpc_id', 'vpc_id and vpc_region must be given together')
    }
    if (args.vpc_id && args.vpcs) throw new ParameterError('vpcs', 'give vpc_id or vpcs, not both')
    const given = args.vpcs ?? (args.vpc_id ? [{ id: args.vpc_id, region: args.vpc_region }] : [])
    if (given.length > 0 && args.delegation_set_id) {
      throw new ParameterError('delegation_set_id', 'a private zone takes no delegation set')
    }
    return given.map(({ id, region }): VPC => ({ VPCId: id, VPCRegion: region as VPCRegion }))
  },

  async run(aws, args, vpcs) {
    const Name = canonicalName(args.zone)
    const name = Name.slice(0, -1)
    if (args.state === 'absent') {
      const doomed = args.hosted_zone_id === 'all' ? await matching(aws, args, vpcs) : [await find(aws, args, vpcs)]
      for (const zone of doomed) if (zone) await remove(aws, hostedZones, zone, name)
      return { changed: doomed.some(Boolean) }
    }
    const found = await find(aws, args, vpcs)
    if (!found && args.hosted_zone_id)
      throw new MusterError(`there is no hosted zone ${args.hosted_zone_id} named ${name}`)
    const slot = [name, vpcs[0]?.VPCId].filter(Boolean).join(' in ')
    const Config = { Comment: args.comment, PrivateZone: vpcs.length > 0 }
    const { changed, resource } = await converge(aws, hostedZones, found, {
      name,
      tags: args.tags,
      purgeTags: args.purge_tags,
      adjustments: async (zone) => [
        ...ownerTags(aws, zone, slot),
        ...comment(aws, args, zone),
        ...(await links(aws, zone, vpcs)),
      ],
      creation: () => ({
        slot,
        find: () => find(aws, args, vpcs),
        async send(Tags) {
          const { HostedZone } = await route53Of(aws).call('CreateHostedZone', {
            ...{ Name, HostedZoneConfig: Config, VPC: vpcs[0], DelegationSetId: args.delegation_set_id },
            CallerReference: callerReference(aws.stack?.stack, aws.session.region),
          })
          if (HostedZone) aws.session.created.add(hostedZones.idOf(HostedZone))
          if (HostedZone) await writeTags<Zone>(aws, hostedZones, HostedZone, { set: tagsOf({ Tags }) })
          return HostedZone
        },
        planned: (Id, Tags) => ({ Id, Name, Config, Tags, CallerReference: '', VPCs: vpcs }),
      }),
    })
    const delegationSet = await delegationSetOf(aws, args, resource)
    const fields = {
      name: Name,
      zone_id: hostedZones.idOf(resource),
      comment: args.comment,
      private_zone: Config.PrivateZone,
      delegation_set_id: delegationSet,
      vpc_id: vpcs[0]?.VPCId ?? null,
      vpc_region: vpcs[0]?.VPCRegion ?? null,
      vpcs: vpcs.length > 0 ? vpcs.map(({ VPCId, VPCRegion }) => ({ id: VPCId, region: VPCRegion })) : null,
      tags: userTagsOf(resource),
    }
    return { changed, ...fields, result: fields }
  },
})

async function delegationSetOf(aws: Aws, { zone, delegation_set_id: wanted }: Args, { Id = '' }: Zone) {
  if (isPlaceholder(Id)) return wanted ?? null
  const found = (await zoneWithId(aws, Id))?.DelegationSetId
  if (wanted && bareId(wanted) !== bareId(found))
    aws.task.warn(`${zone} keeps its name servers: Route 53 cannot change them`)
  return found === undefined ? null : bareId(found)
}

async function matching(aws: Aws, { zone, hosted_zone_id: id = 'all' }: Args, vpcs: readonly VPC[]) {
  const vpcIds = vpcs.flatMap(({ VPCId }) => VPCId ?? [])
  if (id === 'all') return tagged(aws, await zonesNamed(aws, canonicalName(zone), vpcs.length > 0, vpcIds))
  const found = await zoneWithId(aws, id)
  return tagged(aws, found && canonicalName(found.Name ?? '') === canonicalName(zone) ? [found] : [])
}

const find = async (aws: Aws, args: Args, vpcs: readonly VPC[]): Promise<Zone | undefined> =>
  onlyMatch(aws, hostedZones, await matching(aws, args, vpcs), `the name ${args.zone}`, args.state)

function ownerTags(aws: Aws, zone: Zone, slot: string): Adjustment[] {
  if (!zone.lacksTags || !isOurs(aws, zone)) return []
  return [
    {
      what: "tag it as the stack's",
      apply: () => writeTags(aws, hostedZones, zone, { set: creationTags(aws, hostedZones, slot) }),
    },
  ]
}

function comment(aws: Aws, { comment: Comment }: Args, { Id, Config }: Zone): Adjustment[] {
  if ((Config?.Comment ?? '') === Comment) return []
  const apply = () => route53Of(aws).call('UpdateHostedZoneComment', { Id: bareId(Id), Comment })
  return [{ what: `comment: ${Comment || 'none'}`, purges: Comment === '', apply }]
}

async function links(aws: Aws, zone: Zone, wanted: readonly VPC[]): Promise<Adjustment[]> {
  if (wanted.length === 0) return []
  const [route53, HostedZoneId] = [route53Of(aws), hostedZones.idOf(zone)]
  const present = (await zoneWithId(aws, HostedZoneId))?.VPCs ?? []
  const lacking = (some: readonly VPC[], others: readonly VPC[]) =>
    some.filter(({ VPCId }) => !others.some((other) => other.VPCId === VPCId))
  return [
    ...lacking(wanted, present).map((VPC) => ({
      what: `serve ${VPC.VPCId}`,
      apply: () => route53.call('AssociateVPCWithHostedZone', { HostedZoneId, VPC }),
    })),
    ...lacking(present, wanted).map((VPC) => ({
      what: `stop serving ${VPC.VPCId}`,
      purges: true,
      apply: () =>
        route53.call('DisassociateVPCFromHostedZone', { HostedZoneId, VPC }).catch(ignoring('VPCAssociationNotFound')),
    })),
  ]
}
