import { isDeepStrictEqual } from 'node:util'
import type { ChangeAction } from '@aws-sdk/client-route-53'
import { invalidBatch } from './errors.ts'
import { isWithin } from './names.ts'
import { policiesOf } from './record-set-form.ts'
import { valueProblem } from './record-values.ts'
import type { RecordSet, Zone } from './records.ts'

export interface RecordChange {
  readonly action: ChangeAction
  readonly set: RecordSet
}

const MOST_VALUES = 1000
const MOST_CHARACTERS = 32000

const valuesOf = ({ ResourceRecords = [] }: RecordSet) => ResourceRecords.map(({ Value = '' }) => Value)

/** What sets one record set apart from the others of its zone, in the words of Route 53's errors. */
const identityOf = ({ Name, Type, SetIdentifier }: RecordSet) =>
  `[name='${Name}', type='${Type}'${SetIdentifier === undefined ? '' : `, set-identifier='${SetIdentifier}'`}]`

function isEqual(a: RecordSet, b: RecordSet): boolean {
  const inAnyOrder = (set: RecordSet) => ({ ...set, ResourceRecords: valuesOf(set).sort() })
  return isDeepStrictEqual(inAnyOrder(a), inAnyOrder(b))
}

function checkSize(changes: readonly RecordChange[]): void {
  // An UPSERT counts as a deletion and a creation.
  const counted = changes.flatMap(({ action, set }) => (action === 'UPSERT' ? [set, set] : [set]))
  const values = counted.flatMap((set) => (set.AliasTarget ? [''] : valuesOf(set)))
  if (values.length > MOST_VALUES) throw invalidBatch([`Number of records limit of ${MOST_VALUES} exceeded.`])
  if (values.join('').length > MOST_CHARACTERS)
    throw invalidBatch([`RDATA character limit of ${MOST_CHARACTERS} exceeded.`])
}

function contentProblem(zone: Zone, set: RecordSet): string | undefined {
  const { Name, Type } = set
  const values = valuesOf(set)
  const refused = `RRSet of type ${Type} with DNS name ${Name} is not permitted`
  if (Type === 'CNAME' && Name === zone.Name) return `${refused} at apex in zone ${zone.Name}`
  if (Type === 'SOA' && Name !== zone.Name) return `${refused} below the apex of zone ${zone.Name}`
  if (Type === 'NS' && Name.startsWith('\\052.')) return `${refused} because it is a wildcard`
  if ((Type === 'NS' || Type === 'SOA') && (set.AliasTarget || set.SetIdentifier)) {
    return `${refused} as an alias or with a routing policy`
  }
  if ((Type === 'CNAME' || Type === 'SOA' || set.MultiValueAnswer) && values.length > 1) {
    return `RRSet of type ${Type} with DNS name ${Name} does not contain exactly one resource record.`
  }
  const twice = values.find((value, index) => values.indexOf(value) < index)
  if (twice !== undefined) return `Duplicate Resource Record: '${twice}'`
  return values.map((value) => valueProblem(Type, value)).find(Boolean)
}

/** `namesakes` are the other sets of the same name. */
function conflictProblem(zone: Zone, set: RecordSet, namesakes: readonly RecordSet[]): string | undefined {
  const { Name, Type } = set
  const refused = `RRSet of type ${Type} with DNS name ${Name} is not permitted`
  if (namesakes.some((other) => (other.Type === 'CNAME') !== (Type === 'CNAME'))) {
    return Type === 'CNAME'
      ? `${refused} as it conflicts with other records with the same DNS name in zone ${zone.Name}`
      : `${refused} because a conflicting RRSet of type CNAME with the same DNS name already exists in zone ${zone.Name}`
  }
  const [policy] = policiesOf(set)
  const siblings = namesakes.filter((other) => other.Type === Type)
  if (siblings.some((other) => policiesOf(other)[0] !== policy)) {
    return `${refused} because a set with the same name and type has another routing policy`
  }
  const isExclusive = policy === 'Region' || policy === 'Failover' || policy === 'GeoLocation'
  if (isExclusive && siblings.some((other) => isDeepStrictEqual(other[policy], set[policy]))) {
    return `${refused} because a set with the same name and type has the same ${policy}`
  }
  return undefined
}

function changeProblem(
  zone: Zone,
  sets: ReadonlyMap<string, RecordSet>,
  { action, set }: RecordChange,
): string | undefined {
  if (!isWithin(set.Name, zone.Name)) return `RRSet with DNS name ${set.Name} is not permitted in zone ${zone.Name}`
  const identity = identityOf(set)
  const present = sets.get(identity)
  if (action === 'DELETE') {
    const tried = `Tried to delete resource record set ${identity}`
    if (!present) return `${tried} but it was not found`
    return isEqual(present, set) ? undefined : `${tried} but the values provided do not match the current values`
  }
  if (action === 'CREATE' && present) return `Tried to create resource record set ${identity} but it already exists`
  const namesakes = [...sets.values()].filter((other) => other.Name === set.Name && other !== present)
  return contentProblem(zone, set) ?? conflictProblem(zone, set, namesakes)
}

/** What must hold once the whole batch is done, whatever the order of its changes. */
function outcomeProblems(zone: Zone, sets: readonly RecordSet[], changes: readonly RecordChange[]): string[] {
  const has = (name: string | undefined, type: string) => sets.some(({ Name, Type }) => Name === name && Type === type)
  const problems: string[] = []
  if (!has(zone.Name, 'SOA')) problems.push('A HostedZone must contain exactly one SOA record.')
  if (!has(zone.Name, 'NS')) problems.push('A HostedZone must contain at least one NS record for the zone itself.')
  for (const { action, set } of changes) {
    if (action === 'DELETE' || set.AliasTarget?.HostedZoneId !== zone.id) continue
    const target = set.AliasTarget.DNSName
    const tried = `Tried to create an alias that targets ${target}, type ${set.Type} in zone ${zone.id}`
    if (target === set.Name) problems.push(`${tried}, but that would make a loop`)
    else if (!has(target, set.Type)) problems.push(`${tried}, but that target was not found`)
  }
  return problems
}

/** The zone's record sets after all the changes. It fails with every problem that it finds, and changes nothing. */
export function recordSetsAfter(zone: Zone, changes: readonly RecordChange[]): RecordSet[] {
  checkSize(changes)
  const sets = new Map(zone.recordSets.map((set) => [identityOf(set), set]))
  const written = new Set<string>()
  const problems: string[] = []
  for (const change of changes) {
    const { action, set } = change
    const identity = identityOf(set)
    // Only a deletion may be followed by another change to the same set.
    const problem = written.has(identity)
      ? `The request contains an invalid set of changes for a resource record set '${set.Type} ${set.Name}'`
      : changeProblem(zone, sets, change)
    if (problem) problems.push(problem)
    else if (action === 'DELETE') sets.delete(identity)
    else {
      sets.set(identity, set)
      written.add(identity)
    }
  }
  const after = [...sets.values()]
  if (problems.length === 0) problems.push(...outcomeProblems(zone, after, changes))
  if (problems.length) throw invalidBatch(problems)
  return after
}
