import { option } from '../../../../connection/script.ts'
import { MusterError } from '../../../../core/errors.ts'
import type { Host } from '../../../sdk/host.ts'
import { ParameterError } from '../../../sdk/read-arguments.ts'
import { inspect, isId, runDocker } from '../client.ts'
import { withTag } from '../image-name.ts'
import type { Image } from './inspection.ts'
import type { Wanted } from './params.ts'

const ARCHITECTURES: Readonly<Record<string, string>> = { x86_64: 'amd64', aarch64: 'arm64', i386: '386' }

function isFor({ Os, Architecture }: Image, platform: string | undefined): boolean {
  const parts = platform?.toLowerCase().split('/').slice(0, 2) ?? []
  return parts.every((part) => [Os, Architecture].includes(ARCHITECTURES[part] ?? part))
}

/** The image that the task names, pulled if need be. In check mode it may be missing. */
export async function obtainImage(host: Host, wanted: Wanted, had: Image | undefined) {
  if (!wanted.image) return { image: undefined, isNew: false }
  const name = withTag(wanted.image)
  const canPull = wanted.pull !== 'never' && !isId(name)
  if (!had && !canPull) {
    const hint = isId(name) ? 'An id cannot be pulled.' : 'Build or load it first, or drop "pull: never".'
    throw new MusterError(`cannot find the image ${name}`, { hint })
  }
  const isMissing = !had || !isFor(had, wanted.platform)
  if (!canPull || !(isMissing || wanted.pull === 'always' || wanted.pull === 'true'))
    return { image: had, isNew: false }
  if (host.check) return { image: had, isNew: isMissing || wanted.pull_check_mode_behavior === 'always' }
  await runDocker(host, wanted, ['pull', option('--platform', wanted.platform), '--', name], { followed: true })
  const image = await inspect<Image>(host, wanted, 'image', name)
  return { image, isNew: image?.Id !== had?.Id }
}

export function refuseUnlistedLabels({ image_label_mismatch, labels }: Wanted, image: Image | undefined): void {
  if (image_label_mismatch !== 'fail' || labels === undefined) return
  const unlisted = Object.keys(image?.Config.Labels ?? {}).filter((label) => !Object.hasOwn(labels, label))
  if (unlisted.length === 0) return
  const hint = 'List them in labels, or set "image_label_mismatch: ignore".'
  throw new ParameterError('labels', `the image has labels that cannot be removed: ${unlisted.join(', ')}`, hint)
}
