import { shortHash } from '../../core/short-hash.ts'
import { ApiError } from '../api/api-error.ts'
import type { Image } from './records.ts'

type Architecture = 'x86_64' | 'arm64'

interface Family {
  readonly owner: string
  readonly loginUser: string
  readonly rootDevice: string
  /** `day` is like 20250131. */
  name(architecture: Architecture, day: string): string
  /** From before HVM and SSDs: paravirtual, on a magnetic disk. */
  readonly early?: boolean
  /** Its public SSM parameter, under /aws/service/. */
  parameter?(architecture: Architecture): string
}

const debianArchitecture = (architecture: Architecture) => (architecture === 'x86_64' ? 'amd64' : 'arm64')

const ubuntu = (codename: string, version: string, disk: 'gp2' | 'gp3'): Family => ({
  owner: '099720109477',
  loginUser: 'ubuntu',
  rootDevice: '/dev/sda1',
  name: (architecture, day) =>
    `ubuntu/images/hvm-ssd${disk === 'gp3' ? '-gp3' : ''}/ubuntu-${codename}-${version}-${debianArchitecture(architecture)}-server-${day}`,
  parameter: (architecture) =>
    `canonical/ubuntu/server/${version}/stable/current/${debianArchitecture(architecture)}/hvm/ebs-${disk}/ami-id`,
})

const earlyUbuntu = (codename: string, version: string): Family => ({
  owner: '099720109477',
  loginUser: 'ubuntu',
  rootDevice: '/dev/sda1',
  early: true,
  name: (architecture, day) =>
    `ubuntu/images/ebs/ubuntu-${codename}-${version}-${debianArchitecture(architecture)}-server-${day}`,
})

const debian = (version: number): Family => ({
  owner: '136693071363',
  loginUser: 'admin',
  rootDevice: '/dev/xvda',
  name: (architecture, day) => `debian-${version}-${debianArchitecture(architecture)}-${day}-2000`,
  parameter: (architecture) => `debian/release/${version}/latest/${debianArchitecture(architecture)}`,
})

/** Their publishers have other accounts in GovCloud and China, where the sandbox has no Debian. */
const ELSEWHERE: Readonly<Record<string, Readonly<Record<string, string>>>> = {
  'us-gov-': { '099720109477': '513442679011', '137112412989': '045324592363' },
  'cn-': { '099720109477': '837727238323', '137112412989': '141808717104' },
}

function publishedIn(region: string, build: Build): Build[] {
  const owners = Object.entries(ELSEWHERE).find(([prefix]) => region.startsWith(prefix))?.[1]
  const owner = owners ? owners[build.owner] : build.owner
  return owner ? [{ ...build, owner }] : []
}

const amazonLinux2023 = (kernel: string, parameter: string): Family => ({
  ...AMAZON,
  name: (architecture, day) => `al2023-ami-2023.9.${day}.0-kernel-${kernel}-${architecture}`,
  parameter: (architecture) => `ami-amazon-linux-latest/al2023-ami-kernel-${parameter}-${architecture}`,
})

const AMAZON = { owner: '137112412989', loginUser: 'ec2-user', rootDevice: '/dev/xvda' }

const FAMILIES = {
  'ubuntu-22.04': ubuntu('jammy', '22.04', 'gp2'),
  'ubuntu-24.04': ubuntu('noble', '24.04', 'gp3'),
  'ubuntu-26.04': ubuntu('resolute', '26.04', 'gp3'),
  'debian-12': debian(12),
  'debian-13': debian(13),
  'amazon-linux-2': {
    ...AMAZON,
    name: (architecture, day) => `amzn2-ami-hvm-2.0.${day}.0-${architecture}-gp2`,
    parameter: (architecture) => `ami-amazon-linux-latest/amzn2-ami-hvm-${architecture}-gp2`,
  },
  'amazon-linux-2023': amazonLinux2023('6.12', 'default'),
  'amazon-linux-2023-older-kernel': amazonLinux2023('6.1', '6.1'),
  'amazon-linux-2023-newer-kernel': amazonLinux2023('6.18', '6.18'),
  // Past their day, but playbooks still search for them.
  'ubuntu-12.04-paravirtual': earlyUbuntu('precise', '12.04'),
  'ubuntu-14.04-paravirtual': earlyUbuntu('trusty', '14.04'),
  'ubuntu-14.04': ubuntu('trusty', '14.04', 'gp2'),
  'ubuntu-16.04': ubuntu('xenial', '16.04', 'gp2'),
  'ubuntu-18.04': ubuntu('bionic', '18.04', 'gp2'),
  'ubuntu-20.04': ubuntu('focal', '20.04', 'gp2'),
  'amazon-linux-1': { ...AMAZON, name: (architecture, day) => `amzn-ami-hvm-2018.03.0.${day}-${architecture}-gp2` },
} satisfies Record<string, Family>

export type FamilyName = keyof typeof FAMILIES

interface Build {
  readonly family: Family
  readonly architecture: Architecture
  readonly date: Date
  readonly owner: string
}

const hashedId = (prefix: string, text: string) => `${prefix}-0${shortHash(text, 16)}`

function imageOf({ family, architecture, date, owner }: Build, region: string, givenId?: string): Image {
  const Name = family.name(architecture, date.toISOString().slice(0, 10).replaceAll('-', ''))
  const id = givenId ?? hashedId('ami', `${region} ${owner} ${Name}`)
  const Ebs = { DeleteOnTermination: true, SnapshotId: hashedId('snap', id), VolumeSize: 8, Encrypted: false }
  return {
    id,
    loginUser: family.loginUser,
    permissions: [{ Group: 'all' }],
    ImageId: id,
    Name,
    Description: Name,
    ImageLocation: `${owner}/${Name}`,
    OwnerId: owner,
    ImageOwnerAlias: owner === family.owner ? 'amazon' : undefined,
    CreationDate: date.toISOString(),
    Architecture: architecture,
    State: 'available',
    Public: true,
    ImageType: 'machine',
    PlatformDetails: 'Linux/UNIX',
    UsageOperation: 'RunInstances',
    Hypervisor: 'xen',
    VirtualizationType: family.early ? 'paravirtual' : 'hvm',
    EnaSupport: true,
    SriovNetSupport: 'simple',
    RootDeviceType: 'ebs',
    RootDeviceName: family.rootDevice,
    BlockDeviceMappings: [
      { DeviceName: family.rootDevice, Ebs: { ...Ebs, VolumeType: family.early ? 'standard' : 'gp3' } },
    ],
  }
}

/** The public images, which have other ids in each region. */
export class Catalogue {
  readonly #builds: Build[] = []
  #latest = new Date('2026-05-01T00:00:00Z')

  constructor() {
    for (const name of Object.keys(FAMILIES) as FamilyName[]) {
      this.publish(name)
      this.publish(name)
    }
  }

  /** Adds a build, for both architectures, that is newer than all others. Another `owner` makes it a look-alike. */
  publish(name: FamilyName, owner: string = FAMILIES[name].owner): void {
    this.#latest = new Date(this.#latest.getTime() + 24 * 3600 * 1000)
    for (const architecture of ['x86_64', 'arm64'] as const) {
      this.#builds.push({ family: FAMILIES[name], architecture, date: this.#latest, owner })
    }
  }

  all(region: string): Image[] {
    const keyOf = ({ family, architecture, owner }: Build) => owner === family.owner && family.parameter?.(architecture)
    const newest = new Map(this.#builds.map((build) => [keyOf(build), build]))
    return this.#builds.flatMap((build) => {
      const parameter = newest.get(keyOf(build)) === build && keyOf(build)
      const PublicSsmParameterName = parameter ? `aws/service/${parameter}` : undefined
      return publishedIn(region, build).map((each) => ({ ...imageOf(each, region), PublicSsmParameterName }))
    })
  }

  /** Any well-formed id names an image, so that a playbook written for a real account runs as it is. */
  get(region: string, id: string): Image {
    if (!/^ami-\w+$/.test(id)) throw new ApiError('InvalidAMIID.Malformed', `Invalid id: "${id}" (expecting "ami-...")`)
    const listed = this.all(region).find((image) => image.id === id)
    if (listed) return listed
    const family = { ...FAMILIES['ubuntu-24.04'], name: () => `sandbox/${id}` }
    const build = { family, architecture: 'x86_64', date: new Date(0), owner: '000000000000' } as const
    return { ...imageOf(build, region, id), improvised: true }
  }

  /** As `get`, and also for `resolve:ssm:PARAMETER`. */
  resolve(region: string, reference: string): Image {
    if (!reference.startsWith('resolve:ssm:')) return this.get(region, reference)
    const image = this.all(region).find((each) => reference === `resolve:ssm:/${each.PublicSsmParameterName}`)
    if (!image) throw new ApiError('SsmInvalidParameter', `The parameter of ${reference} does not exist`)
    return image
  }
}
