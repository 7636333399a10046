// What the sandbox stores of Route 53. Capitalised fields are Route 53's and go on the wire; the others are bookkeeping.
import type { ResourceRecordSet, RRType, VPC } from '@aws-sdk/client-route-53'

/** Its name is in the stored form. */
export type RecordSet = ResourceRecordSet & { readonly Name: string; readonly Type: RRType }

export interface Zone {
  /** Without `/hostedzone/`. */
  readonly id: string
  readonly Name: string
  readonly CallerReference: string
  readonly isPrivate: boolean
  readonly nameServers: string[]
  readonly createdAt: number
  /** When its records or its VPCs last changed. */
  changedAt: number | undefined
  comment: string | undefined
  vpcs: VPC[]
  tags: Map<string, string>
  recordSets: RecordSet[]
}

export interface Change {
  readonly Id: string
  readonly SubmittedAt: Date
  readonly Comment: string | undefined
  Status: 'PENDING' | 'INSYNC'
}

/** One account's part of Route 53. */
export const emptyDns = () => ({
  zones: new Map<string, Zone>(),
  changes: new Map<string, Change>(),
  /** Also those of zones that were deleted. */
  callerReferences: new Set<string>(),
})

export type Dns = Readonly<ReturnType<typeof emptyDns>>

/** All but the NS and SOA sets that a zone comes with. */
export const addedRecordSets = (zone: Zone) =>
  zone.recordSets.filter(({ Name, Type }) => Name !== zone.Name || (Type !== 'NS' && Type !== 'SOA'))
