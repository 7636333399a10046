// An image of one of a stack's hosts. It has none of the stack's tags, so no `down` or `--prune` takes it.
import type { Image } from '@aws-sdk/client-ec2'
import { exactly } from '../aws/ec2/filters.ts'
import { images } from '../aws/ec2/image.ts'
import { canNameOwnImage } from '../aws/ec2/image-names.ts'
import { isStanding } from '../aws/resource-kind.ts'
import { isInDoubt } from '../aws/runtime/errors.ts'
import { lookUntil, waitFor } from '../aws/runtime/wait.ts'
import { MusterError } from '../core/errors.ts'
import type { StackHost } from './fleet/hosts.ts'

const PATIENCE_SECONDS = 4 * 3600

export function checkImageName(name: string): void {
  if (canNameOwnImage(name)) return
  throw new MusterError(`"${name}" cannot be the name of an image`, {
    hint: "Use 3 to 128 letters, digits, spaces and ()[]./-'@_, and nothing that reads like an id or a vendor's image.",
  })
}

async function named({ ec2 }: StackHost, name: string): Promise<Image | undefined> {
  return (await images.list(ec2, exactly({ name }))).find((each) => each.Name === name && isStanding(images, each))
}

/** Gives the image if an interrupted command has begun it. Any other of that name is an error. */
export async function begunImage(host: StackHost, name: string): Promise<string | undefined> {
  const found = await named(host, name)
  if (!found || (found.State === 'pending' && found.SourceInstanceId === host.id)) return found?.ImageId
  throw new MusterError(`the image ${found.ImageId} already has the name "${name}"`, {
    hint: 'Give the new one another name.',
  })
}

export async function beginImage(host: StackHost, name: string, stack: string, reboots: boolean): Promise<string> {
  const { ec2, id: InstanceId } = host
  const input = {
    ...{ InstanceId, Name: name, NoReboot: !reboots, Description: `${host.name} of the stack ${stack}` },
    TagSpecifications: images.tagSpecifications([{ Key: 'Name', Value: name }]),
  }
  const made = await ec2.call('CreateImage', input).catch(async (error) => {
    const found = isInDoubt(error) && (await lookUntil(ec2, 2 * ec2.lagMs, () => named(host, name)))
    if (!found) throw error
    return found
  })
  return made.ImageId ?? ''
}

export function untilAvailable({ ec2 }: StackHost, ImageId: string): Promise<Image> {
  return waitFor(ec2, `the image ${ImageId}`, PATIENCE_SECONDS, async () => {
    const now = await images.refresh(ec2, { ImageId })
    if (!now || now.State === 'pending') return undefined
    if (now.State === 'available') return now
    throw new MusterError(`the image ${ImageId} is ${now.State}: ${now.StateReason?.Message ?? 'EC2 gave no reason'}`)
  })
}
