// EC2 may list a new resource and then leave it out of the next listing. What this run made is therefore waited for.
import type { Filter } from '@aws-sdk/client-ec2'
import type { ResourceKind, TagChange } from '../resource-kind.ts'
import type { AwsSession } from '../runtime/session.ts'
import { lookUntil } from '../runtime/wait.ts'
import { type Tagged, tagList, tagsOf } from '../tags.ts'
import { admitsTags, matchesFilter } from './filters.ts'

interface Made {
  readonly kind: ResourceKind
  /** By `performance.now()`. */
  readonly at: number
  /** As it was last seen. */
  resource: Tagged
}

const LAGS_TO_OUTWAIT = 12

const createMemory = () => new Map<string, Made>()
const memoryOf = (session: AwsSession) => session.single(createMemory)

export function rememberMade<T extends Tagged>(session: AwsSession, kind: ResourceKind<T>, resource: T): void {
  memoryOf(session).set(kind.idOf(resource), { kind, resource, at: performance.now() })
}

/** For what is about to be removed, and so is no longer waited for. */
export function forgetMade(session: AwsSession, id: string): void {
  memoryOf(session).delete(id)
  session.created.delete(id)
}

export function rememberTags(session: AwsSession, id: string, { set = new Map(), unset = [] }: TagChange): void {
  const made = memoryOf(session).get(id)
  if (!made) return
  const tags = [...new Map([...tagsOf(made.resource), ...set])].filter(([key]) => !unset.includes(key))
  made.resource = { ...made.resource, Tags: tagList(tags) }
}

/** The filters by which a new resource is looked up, each with the path of its field. */
const PATHS: ReadonlyMap<string, string> = new Map([
  ['allocation-id', 'AllocationId'],
  ['attachment.vpc-id', 'Attachments.VpcId'],
  ['availability-zone', 'AvailabilityZone'],
  ['cidr', 'CidrBlock'],
  ['cidr-block', 'CidrBlock'],
  ['group-name', 'GroupName'],
  ['key-name', 'KeyName'],
  ['launch-template-name', 'LaunchTemplateName'],
  ['name', 'Name'],
  ['private-ip-address', 'PrivateIpAddress'],
  ['public-ip', 'PublicIp'],
  ['subnet-id', 'SubnetId'],
  ['volume-id', 'VolumeId'],
  ['vpc-id', 'VpcId'],
])

function valuesAt(resource: object, path: string): string[] {
  const step = (values: unknown[], key: string) =>
    values.flatMap((each) => (each as Record<string, unknown>)[key] ?? [])
  return path.split('.').reduce(step, [resource]).map(String)
}

/** False too where a filter is one that only EC2 can judge. */
function isSureToMatch(id: string, resource: Tagged, filters: readonly Filter[], idFilter: string): boolean {
  return filters.every((filter) => {
    const { Name = '' } = filter
    if (/^tag(:|-key$)/.test(Name)) return admitsTags([filter], tagsOf(resource))
    const path = PATHS.get(Name)
    const values = Name === idFilter ? [id] : path ? valuesAt(resource, path) : []
    return values.some((value) => matchesFilter(filter, value))
  })
}

/** Lists again for as long as something that this run has just made, and that the filters match, is missing. */
export async function listWithMade<T extends Tagged>(
  session: AwsSession,
  kind: ResourceKind<T> & { readonly idFilter: string },
  filters: readonly Filter[],
  list: () => Promise<T[]>,
): Promise<T[]> {
  const [memory, patienceMs] = [memoryOf(session), LAGS_TO_OUTWAIT * session.lagMs]
  let listed: T[] = []
  // Two may take turns at dropping out, so one sighting of each is enough.
  const sighted = new Map<string, T>()
  await lookUntil(session, patienceMs, async () => {
    const due = [...memory].filter(([, made]) => made.kind === kind && performance.now() - made.at < patienceMs)
    listed = await list()
    for (const each of due.length > 0 ? listed : []) {
      const made = memory.get(kind.idOf(each))
      if (!made) continue
      made.resource = each
      sighted.set(kind.idOf(each), each)
    }
    const isMissing = ([id, { resource }]: [string, Made]) =>
      !sighted.has(id) && memory.has(id) && isSureToMatch(id, resource, filters, kind.idFilter)
    return due.some(isMissing) ? undefined : true
  })
  const last = new Set(sighted.size > 0 ? listed.map((each) => kind.idOf(each)) : [])
  return [...listed, ...[...sighted].flatMap(([id, each]) => (memory.has(id) && !last.has(id) ? [each] : []))]
}
