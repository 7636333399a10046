import type { Change, ResourceRecordSet } from '@aws-sdk/client-route-53'
import { isPlaceholder } from '../../../aws/placeholders.ts'
import { hostedZones } from '../../../aws/route53/hosted-zone.ts'
import { bareId, canonicalName } from '../../../aws/route53/names.ts'
import {
  changeRecords,
  type DnsRecord,
  deleteRecord,
  dnsRecords,
  findRecord,
  keyOf,
  markerFor,
  type RecordKey,
  setsAt,
} from '../../../aws/route53/record.ts'
import { route53Service } from '../../../aws/route53/service.ts'
import { waitFor } from '../../../aws/runtime/wait.ts'
import { MusterError } from '../../../core/errors.ts'
import { asNumber } from '../../../core/value.ts'
import { type Arguments, boolean, integer, oneOf, refused, text } from '../../sdk/params.ts'
import { ParameterError } from '../../sdk/read-arguments.ts'
import { type Aws, awsModule } from '../aws-module.ts'
import { create } from '../create.ts'
import { onlyMatch, refuseEmpty, requireOneOf } from '../identity.ts'
import { isOurs, refuseIfForeign, refuseUnlessOurs, remove, update } from '../lifecycle.ts'
import { planned } from '../named.ts'
import { snakeCase } from '../results.ts'
import {
  checkRecord,
  differences,
  recordFields,
  recordParams,
  recordSetOf,
  routesByLatency,
  valuesOf,
} from './record-sets.ts'
import { route53Of, tagged, type ZoneDetails, zonesNamed, zoneWithId } from './zones.ts'

const params = {
  state: oneOf('present', 'absent', 'get', 'create', 'delete').required().aliases('command'),
  zone: text(),
  hosted_zone_id: text(),
  private_zone: boolean().default(false),
  vpc_id: text().describe('Which of several private zones.'),
  ...recordParams,
  overwrite: boolean().default(false),
  wait: boolean().default(false),
  wait_timeout: integer().default(300),
  retry_interval: refused('muster paces its own retries while Route 53 is busy.', 500),
}
type Args = Arguments<typeof params>

export const route53 = awsModule({
  name: 'route53',
  summary: 'Create, change, read or remove a DNS record.',
  service: route53Service,
  manages: [dnsRecords],
  movesTraffic: true,
  isBeyond: (written) => asNumber(written.get('retry_interval') ?? 500) !== 500,
  notes: [
    "Under `up`, a TXT record at `_muster-TYPE.NAME` marks a record as the stack's. One with no marker is never overwritten or removed.",
    '`region` makes a latency record only with `identifier`, and with no other way of routing.',
  ],
  params,
  access: (args) => (routesByLatency(args) ? { ...args, region: undefined } : args),
  prepare(args) {
    refuseEmpty(args, 'zone', 'hosted_zone_id', 'record', 'vpc_id', 'identifier')
    requireOneOf(args, 'find the record', 'zone', 'hosted_zone_id')
    if (args.state === 'present' || args.state === 'create') checkRecord(args)
  },

  async run(aws, args) {
    const zone = await requireZone(aws, args)
    const wanted = recordSetOf(args)
    const key = keyOf(hostedZones.idOf(zone), wanted)
    const zoneName = canonicalName(zone.Name ?? '')
    if (!`.${key.name}`.endsWith(`.${zoneName}`)) {
      throw new ParameterError('record', `${args.record} is not in the zone ${zoneName}`, 'Give the whole name.')
    }
    const found = await find(aws, key)
    const asFound = found?.set ? [snakeCase(found.set)] : []
    if (args.state === 'get') {
      const set = found?.set ? recordFields(found.set, zoneName, key.zoneId) : []
      const nameservers = await nameServersOf(aws, key, zoneName, found?.set)
      return { changed: false, set, nameservers, resource_record_sets: asFound }
    }
    const removes = args.state === 'absent' || args.state === 'delete'
    const { changed, changeId } = await (removes ? takeAway(aws, args, found) : provide(aws, args, key, found))
    // Ansible misspells this key when nothing changes, and playbooks may read either.
    if (!changed)
      return removes ? { changed } : { changed, resource_records_sets: asFound, resource_record_sets: asFound }
    if (args.wait && changeId) await untilInSync(aws, changeId, args.wait_timeout)
    const resource_record_sets = removes ? {} : [snakeCase(recordFields(wanted, zoneName, key.zoneId))]
    return { changed, wait_id: changeId ?? null, resource_record_sets }
  },
})

async function requireZone(
  aws: Aws,
  { zone = '', hosted_zone_id: id, private_zone, vpc_id }: Args,
): Promise<ZoneDetails> {
  const isPrivate = private_zone || vpc_id !== undefined
  const matches = id
    ? [await zoneWithId(aws, id)]
    : await zonesNamed(aws, canonicalName(zone), isPrivate, vpc_id ? [vpc_id] : [])
  const [first, second] = matches.flatMap((match) => match ?? [])
  const found = second
    ? onlyMatch(aws, hostedZones, await tagged(aws, matches as ZoneDetails[]), `the name ${zone}`, 'present')
    : first
  if (found) return found
  const which = id
    ? `hosted zone ${id}`
    : `${isPrivate ? 'private' : 'public'} hosted zone ${zone}${vpc_id ? ` that serves ${vpc_id}` : ''}`
  throw new MusterError(`the account has no ${which}`, {
    hint: 'Check the name and private_zone, or add a route53_zone task before this one.',
  })
}

async function find(aws: Aws, key: RecordKey): Promise<DnsRecord | undefined> {
  const found = isPlaceholder(key.zoneId) ? undefined : await findRecord(route53Of(aws), key)
  if (found?.set && !aws.stack?.hasEnded(dnsRecords.idOf(found))) return found
  const idOf = (record: RecordKey) => JSON.stringify([record.zoneId, record.name, record.type, record.variant])
  return planned(aws, dnsRecords).find((each) => idOf(each) === idOf(key)) ?? (found?.set ? undefined : found)
}

interface Outcome {
  readonly changed: boolean
  readonly changeId?: string | undefined
}

async function provide(aws: Aws, args: Args, key: RecordKey, found: DnsRecord | undefined): Promise<Outcome> {
  const wanted = recordSetOf(args)
  const name = dnsRecords.nameOf?.({ ...key, set: wanted, marker: undefined }) ?? ''
  let changeId: string | undefined
  async function send(changes: Change[]) {
    changeId = await changeRecords(route53Of(aws), key.zoneId, changes)
  }

  if (found?.set) {
    const what = differences(found.set, wanted).join('; ')
    if (what) refuseUnlessOurs(aws, dnsRecords, found, 'overwrite it')
    if (what && !args.overwrite) {
      throw new MusterError(`the DNS record ${name} exists and differs (${what})`, {
        hint: 'Set overwrite to replace it.',
      })
    }
    const changes = what ? [{ what, apply: () => send([{ Action: 'UPSERT', ResourceRecordSet: wanted }]) }] : []
    return { changed: (await update(aws, dnsRecords, found, { name, changes })).changed, changeId }
  }

  // Only its marker is left.
  if (found) refuseIfForeign(aws, dnsRecords, found, 'take its name')
  const made = await create(aws, dnsRecords, {
    name,
    details: valuesOf(wanted),
    conflicts: ['InvalidChangeBatch'],
    find: () => findRecord(route53Of(aws), key).then((record) => (record?.set ? record : undefined)),
    async send(Tags) {
      const marker = aws.stack && markerFor(key, Tags)
      const marking: Change[] = marker ? [{ Action: found ? 'UPSERT' : 'CREATE', ResourceRecordSet: marker }] : []
      // A marker that outlived its record must not claim one that no stack made.
      const unmarking: Change[] =
        found?.marker && !marker ? [{ Action: 'DELETE', ResourceRecordSet: found.marker }] : []
      await send([{ Action: 'CREATE', ResourceRecordSet: wanted }, ...marking, ...unmarking])
      return { ...key, set: wanted, marker }
    },
    planned: (placeholder, Tags) => ({ ...key, placeholder, Tags, set: wanted, marker: undefined }),
  })
  // Somebody else made it in the same moment.
  if (made.set && differences(made.set, wanted).length > 0 && changeId === undefined)
    return provide(aws, args, key, made)
  return { changed: isOurs(aws, made), changeId }
}

async function takeAway(aws: Aws, args: Args, found: DnsRecord | undefined): Promise<Outcome> {
  if (!found?.set) return { changed: false }
  const name = dnsRecords.nameOf?.(found) ?? ''
  const [held, meant] = [valuesOf(found.set).join(', '), valuesOf(recordSetOf(args)).join(', ')]
  if (args.value !== undefined && held !== meant) {
    throw new MusterError(`the DNS record ${name} holds ${held}, not ${meant}`, {
      hint: 'Leave value out to remove it whatever it holds.',
    })
  }
  let changeId: string | undefined
  const removal = async () => {
    changeId = await deleteRecord(route53Of(aws), found)
  }
  await remove(aws, dnsRecords, found, name, removal)
  return { changed: true, changeId }
}

const untilInSync = (aws: Aws, changeId: string, seconds: number) =>
  waitFor(aws.session, "the change to reach Route 53's servers", seconds, async () => {
    const { ChangeInfo } = await route53Of(aws).call('GetChange', { Id: bareId(changeId) })
    return ChangeInfo?.Status === 'INSYNC' || undefined
  })

async function nameServersOf(
  aws: Aws,
  { zoneId, type }: RecordKey,
  zoneName: string,
  found: ResourceRecordSet | undefined,
) {
  const [set] = type === 'NS' || isPlaceholder(zoneId) ? [found] : await setsAt(route53Of(aws), zoneId, zoneName, 'NS')
  return set ? valuesOf(set) : []
}
