import type { DescribeImagesRequest, Image } from '@aws-sdk/client-ec2'
import { distance } from 'fastest-levenshtein'
import { MusterError } from '../../core/errors.ts'
import { exactly } from './filters.ts'
import { type Architecture, architectureOf } from './instance-types.ts'
import type { Ec2 } from './service.ts'

/** The account that publishes Ubuntu's images. */
export const CANONICAL = '099720109477'

/** A publisher has another account in GovCloud and in China. */
type Owners = { readonly [Partition in 'aws' | 'us-gov' | 'cn']?: string }

interface ImageFamily {
  /** Without an owner, anyone's public image could match the pattern. */
  readonly owners: Owners
  readonly user: string
  pattern(architecture: Architecture): string
  /** Of several lines of images, the one that is meant: that of the first of these to match any. */
  readonly preferences?: readonly ((image: Image) => boolean | undefined)[]
}

const debianName = (architecture: Architecture) => (architecture === 'arm64' ? 'arm64' : 'amd64')

const ubuntu = (release: string, disk: string): ImageFamily => ({
  owners: { aws: CANONICAL, 'us-gov': '513442679011', cn: '837727238323' },
  user: 'ubuntu',
  pattern: (architecture) => `ubuntu/images/${disk}/ubuntu-${release}-${debianName(architecture)}-server-*`,
})

const debian = (release: number): ImageFamily => ({
  owners: { aws: '136693071363' },
  user: 'admin',
  pattern: (architecture) => `debian-${release}-${debianName(architecture)}-*`,
})

const AMAZON_LINUX_2023: ImageFamily = {
  owners: { aws: '137112412989', 'us-gov': '045324592363', cn: '141808717104' },
  user: 'ec2-user',
  pattern: (architecture) => `al2023-ami-2023.*-kernel-*-${architecture}`,
  // Each release comes with several kernels. Where EC2 does not say which is the default, it is taken to be the first.
  preferences: [
    ({ PublicSsmParameterName }) => PublicSsmParameterName?.includes('/al2023-ami-kernel-default-'),
    ({ Name }) => Name?.includes('-kernel-6.1-'),
  ],
}

export const IMAGE_NAMES: ReadonlyMap<string, ImageFamily> = new Map([
  ['ubuntu-26.04', ubuntu('resolute-26.04', 'hvm-ssd-gp3')],
  ['ubuntu-24.04', ubuntu('noble-24.04', 'hvm-ssd-gp3')],
  ['ubuntu-22.04', ubuntu('jammy-22.04', 'hvm-ssd')],
  ['debian-13', debian(13)],
  ['debian-12', debian(12)],
  ['amazon-linux-2023', AMAZON_LINUX_2023],
])

/** EC2's own rule, less what looks like an id or a mistyped vendor's name, which are better reported at once. */
export const canNameOwnImage = (name: string): boolean =>
  /^[\w()[\] ./'@-]{3,128}$/.test(name) &&
  !/^(ami-|(ubuntu|debian|amazon[-_ ]?linux|al)[-_. \d]*$)/i.test(name) &&
  ![...IMAGE_NAMES.keys()].some((known) => distance(known, name.toLowerCase()) <= 2)

/** The newest image behind a vendor's name, the account's own of that name, or the image with an id. */
export async function findImage(ec2: Ec2, image: string, instanceType?: string): Promise<Image | undefined> {
  const family = IMAGE_NAMES.get(image)
  if (!family && canNameOwnImage(image)) {
    const own = await availableImages(ec2, { Owners: ['self'], Filters: exactly({ name: image }) })
    return own.find(({ Name }) => Name === image)
  }
  if (!family) return (await availableImages(ec2, { ImageIds: [image], IncludeDeprecated: true }))[0]
  const partition = (['us-gov', 'cn'] as const).find((each) => ec2.region.startsWith(`${each}-`)) ?? 'aws'
  const owner = family.owners[partition]
  if (!owner) {
    const where = partition === 'cn' ? 'China' : 'GovCloud'
    throw new MusterError(`the image name ${image} does not work in ${where}, where muster knows no publisher for it`, {
      hint: 'Give an AMI id instead.',
    })
  }
  const architecture = instanceType ? await architectureOf(ec2, instanceType) : 'x86_64'
  const pattern = family.pattern(architecture)
  const images = await availableImages(ec2, { Owners: [owner], Filters: [{ Name: 'name', Values: [pattern] }] })
  const found = family.preferences?.map((isPreferred) => images.find(isPreferred)).find(Boolean) ?? images[0]
  if (found) return found
  throw new MusterError(`${ec2.region} has no ${image} image for ${architecture}`, {
    hint: `muster looked for "${pattern}" from the account ${owner}. Give an AMI id instead.`,
  })
}

/** Newest first. */
const availableImages = (ec2: Ec2, query: DescribeImagesRequest): Promise<Image[]> =>
  ec2.shared(`images ${JSON.stringify(query)}`, async (ec2) =>
    (await ec2.list('DescribeImages', query, (page) => page.Images))
      .filter(({ State }) => State === 'available')
      .sort((a, b) => (b.CreationDate ?? '').localeCompare(a.CreationDate ?? '')),
  )
