// What the sandbox stores. Capitalised fields are EC2's and go on the wire; the others are bookkeeping.
import type * as Sdk from '@aws-sdk/client-ec2'

type With<T, K extends keyof T> = T & { [P in K]-?: Exclude<T[P], undefined> }

export interface Resource {
  readonly id: string
  Tags?: Sdk.Tag[] | undefined
}

export interface Instance extends Resource, With<Sdk.Instance, 'Placement' | 'InstanceType'> {
  state: Sdk.InstanceStateName
  readonly reservationId: string
  readonly loginUser: string
  readonly authorizedKey: string | undefined
  /** In base64. */
  userData: string | undefined
  disableApiTermination: boolean
  disableApiStop: boolean
  shutdownBehavior: string
  readonly wantsPublicAddress: boolean
  /** The primary one first. */
  interfaces: NetworkInterface[]
  volumes: Volume[]
  machine: 'none' | 'on' | 'off'
  /** Counts changes of course, so that what was scheduled before the latest one does not happen. */
  epoch: number
  terminatedAt?: number
}

export interface NetworkInterface extends Resource, With<Sdk.NetworkInterface, 'PrivateIpAddress'> {
  readonly subnet: Subnet
  groups: SecurityGroup[]
  secondaryAddresses: string[]
  instance?: Instance | undefined
  /** The one that EC2 assigns, which an Elastic IP displaces. */
  automaticAddress?: string | undefined
  elasticAddress?: Address | undefined
}

export interface Subnet extends Resource, With<Sdk.Subnet, 'CidrBlock' | 'AvailabilityZone'> {
  readonly vpc: Vpc
  readonly addressesInUse: Set<string>
  Ipv6CidrBlockAssociationSet: Sdk.SubnetIpv6CidrBlockAssociation[]
}

export interface Vpc extends Resource, With<Sdk.Vpc, 'CidrBlock' | 'CidrBlockAssociationSet'> {
  dnsSupport: boolean
  dnsHostnames: boolean
}

export interface SpotRequest extends Resource, Sdk.SpotInstanceRequest {
  readonly relaunch: () => void
}

export interface NatGateway extends Resource, With<Sdk.NatGateway, 'State' | 'VpcId'> {
  /** One that fails never has it, and one that is deleted has it no more. */
  networkInterface: NetworkInterface | undefined
}

export interface Snapshot extends Resource, With<Sdk.Snapshot, 'VolumeSize'> {
  permissions: Sdk.CreateVolumePermission[]
}

export interface Image extends Resource, With<Sdk.Image, 'RootDeviceName'> {
  readonly loginUser: string
  /** Made up for an id that is not in the catalogue, so it fits any instance type. */
  readonly improvised?: boolean
  permissions: Sdk.LaunchPermission[]
}

export interface LaunchTemplate extends Resource, With<Sdk.LaunchTemplate, 'DefaultVersionNumber'> {
  /** A deleted version's number is not given out again. */
  versionsEverMade: number
  versions: {
    VersionNumber: number
    VersionDescription?: string
    CreateTime: Date
    data: Sdk.RequestLaunchTemplateData
  }[]
}

export type DhcpOptions = Resource & Sdk.DhcpOptions
export type PlacementGroup = Resource & Sdk.PlacementGroup
export type Address = Resource & With<Sdk.Address, 'PublicIp'>
export type Gateway = Resource & With<Sdk.InternetGateway, 'Attachments'>
export type KeyPair = Resource & With<Sdk.KeyPairInfo, 'KeyName' | 'PublicKey'>
export type RouteTable = Resource & With<Sdk.RouteTable, 'VpcId' | 'Routes' | 'Associations'>
export type SecurityGroup = Resource &
  With<Sdk.SecurityGroup, 'GroupName' | 'VpcId'> & {
    /** Made up for an id that the real account may have. */
    readonly improvised?: boolean
  }
export type Rule = Resource & With<Sdk.SecurityGroupRule, 'GroupId' | 'IsEgress'>
export type Volume = Resource & With<Sdk.Volume, 'Attachments' | 'Size'>
