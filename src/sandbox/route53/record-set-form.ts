// What Route 53 asks of a record set before it looks at the zone.
import type { ResourceRecordSet } from '@aws-sdk/client-route-53'
import { refuseUnsupported } from '../api/api-error.ts'
import { checkLength, invalidBatch, invalidInput } from './errors.ts'
import { nameProblem, storedName } from './names.ts'
import { isRecordType } from './record-values.ts'
import type { RecordSet } from './records.ts'

const POLICIES = [
  'Weight',
  'Region',
  'Failover',
  'GeoLocation',
  'MultiValueAnswer',
  'GeoProximityLocation',
  'CidrRoutingConfig',
] as const

/** The fields that give a set its routing policy. A stored set has one, or none if it is simple. */
export const policiesOf = (set: ResourceRecordSet) => POLICIES.filter((field) => set[field] !== undefined)

function checkRange(name: string, value: number | undefined, most: number): void {
  if (value !== undefined && (!Number.isInteger(value) || value < 0 || value > most)) {
    throw invalidInput(`${name} must be a whole number from 0 to ${most}, not ${value}`)
  }
}

function formProblem(set: ResourceRecordSet): string | undefined {
  const { AliasTarget, TTL, ResourceRecords, SetIdentifier, Failover, GeoLocation } = set
  const hasValues = [TTL !== undefined, ResourceRecords !== undefined]
  if (AliasTarget ? hasValues.includes(true) : hasValues.includes(false)) {
    return `Expected exactly one of [AliasTarget, all of [TTL, and ResourceRecords]], but found ${AliasTarget ? 'more than one' : 'none'}`
  }
  const { length } = policiesOf(set)
  if (length > 0 && SetIdentifier === undefined) return "Missing field 'SetIdentifier'"
  if (length !== 1 && SetIdentifier !== undefined) {
    return `Expected exactly one of [${POLICIES.join(', ')}], but found ${length ? 'more than one' : 'none'}`
  }
  if (Failover !== undefined && Failover !== 'PRIMARY' && Failover !== 'SECONDARY') {
    return `Expected PRIMARY or SECONDARY as Failover, but found '${Failover}'`
  }
  if (GeoLocation && !GeoLocation.ContinentCode === !GeoLocation.CountryCode) {
    return 'Expected exactly one of [ContinentCode, CountryCode] in GeoLocation'
  }
  return undefined
}

/** The set as it would be stored. Health checks, and alias targets in other zones, are taken on trust. */
export function readRecordSet(action: string, written: ResourceRecordSet): RecordSet {
  const { Name = '', Type, SetIdentifier, AliasTarget, TrafficPolicyInstanceId, AZAffinity } = written
  if (TrafficPolicyInstanceId) refuseUnsupported('InvalidInput', { TrafficPolicyInstanceId })
  if (AZAffinity) refuseUnsupported('InvalidInput', { AZAffinity })
  if (!isRecordType(Type)) throw invalidInput(`'${Type}' is not a record type`)
  checkRange('TTL', written.TTL, 2 ** 31 - 1)
  checkRange('Weight', written.Weight, 255)
  checkLength('SetIdentifier', SetIdentifier, 1, 128)
  checkLength('ResourceRecords', written.ResourceRecords, 1, 400)
  for (const { Value } of written.ResourceRecords ?? []) checkLength('Value', Value, 0, 4000)
  const problem = formProblem(written)
  if (problem) {
    const change = `[Action=${action}, Name=${Name}, Type=${Type}, SetIdentifier=${SetIdentifier ?? null}]`
    throw invalidInput(`Invalid request: ${problem} in Change with ${change}`)
  }
  const target = AliasTarget?.DNSName ?? ''
  const badName = nameProblem(Name) ?? (AliasTarget && nameProblem(target))
  if (badName) throw invalidBatch([`FATAL problem: ${badName}`])
  const alias = AliasTarget && { AliasTarget: { ...AliasTarget, DNSName: storedName(target) } }
  return { ...written, ...alias, Name: storedName(Name), Type }
}
