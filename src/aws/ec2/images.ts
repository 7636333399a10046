import type { Image } from '@aws-sdk/client-ec2'
import { MusterError } from '../../core/errors.ts'
import type { Ec2 } from './service.ts'

/** The account that publishes Ubuntu's images. */
export const CANONICAL = '099720109477'

type Architecture = 'x86_64' | 'arm64'

interface ImageFamily {
  /** Without an owner, anyone's public image could match the pattern. */
  readonly owner: string
  readonly user: string
  pattern(architecture: Architecture): string
}

const debianName = (architecture: Architecture) => (architecture === 'arm64' ? 'arm64' : 'amd64')

const ubuntu = (release: string, disk: string): ImageFamily => ({
  owner: CANONICAL,
  user: 'ubuntu',
  pattern: (architecture) => `ubuntu/images/${disk}/ubuntu-${release}-${debianName(architecture)}-server-*`,
})

const debian = (release: number): ImageFamily => ({
  owner: '136693071363',
  user: 'admin',
  pattern: (architecture) => `debian-${release}-${debianName(architecture)}-*`,
})

export const IMAGE_NAMES: ReadonlyMap<string, ImageFamily> = new Map([
  ['ubuntu-26.04', ubuntu('resolute-26.04', 'hvm-ssd-gp3')],
  ['ubuntu-24.04', ubuntu('noble-24.04', 'hvm-ssd-gp3')],
  ['ubuntu-22.04', ubuntu('jammy-22.04', 'hvm-ssd')],
  ['debian-13', debian(13)],
  ['debian-12', debian(12)],
  [
    'amazon-linux-2023',
    {
      owner: '137112412989',
      user: 'ec2-user',
      pattern: (architecture) => `al2023-ami-2023.*-kernel-6.1-${architecture}`,
    },
  ],
])

/** Graviton types have a `g` after their generation, as in t4g and c7gn. */
export const architectureOf = (instanceType: string): Architecture =>
  /^(a1|[a-z]+\d+g[a-z]*)[.-]/.test(instanceType) ? 'arm64' : 'x86_64'

/** The newest image behind a name, or the image with an id. */
export function findImage(ec2: Ec2, image: string, instanceType: string): Promise<Image | undefined> {
  const family = IMAGE_NAMES.get(image)
  const pattern = family?.pattern(architectureOf(instanceType))
  return ec2.shared(`image ${pattern ?? image}`, async (ec2) => {
    const input = family
      ? { Owners: [family.owner], Filters: [{ Name: 'name', Values: [pattern ?? ''] }] }
      : { ImageIds: [image], IncludeDeprecated: true }
    const images = await ec2.list('DescribeImages', input, (page) => page.Images)
    const [newest] = images
      .filter(({ State }) => State === 'available')
      .sort((a, b) => (b.CreationDate ?? '').localeCompare(a.CreationDate ?? ''))
    if (newest || !family) return newest
    throw new MusterError(`${ec2.region} has no ${image} image for ${architectureOf(instanceType)}`, {
      hint: `muster looked for "${pattern}" from the account ${family.owner}. Give an AMI id instead.`,
    })
  })
}
