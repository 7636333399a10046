// A batched launch cannot give each instance its Name. That is written afterwards, while the plays go on.
import type { Instance } from '@aws-sdk/client-ec2'
import { unwrittenTagsOf } from '../../aws/ec2/batch-tag.ts'
import { instances, stateOf } from '../../aws/ec2/instance.ts'
import { pollerOf } from '../../aws/ec2/poller.ts'
import type { Ec2 } from '../../aws/ec2/service.ts'
import type { Ownership } from '../../aws/ownership.ts'
import { MOST_TAGS, type Tags, tagList, tagsOf } from '../../aws/tags.ts'

export function createNaming(run: Pick<Ownership, 'stack' | 'hostTags'>, signal: AbortSignal) {
  const begun = new Map<string, Promise<void>>()
  /** By the instance's id. A listing may not show them yet. */
  const written = new Map<string, Tags>()

  async function name(ec2: Ec2, instance: Instance, implied: Tags): Promise<void> {
    const withHost = new Map([...implied, ...run.hostTags(implied.get('Name') ?? '')])
    const tags = new Map([...tagsOf(instance), ...withHost]).size <= MOST_TAGS ? withHost : implied
    const id = instances.idOf(instance)
    await ec2.call('CreateTags', { Resources: [id, ...(await disksOf(ec2, instance))], Tags: tagList(tags) })
    written.set(id, tags)
  }

  /** EC2 lists an instance's disks a moment after the instance. */
  async function disksOf(ec2: Ec2, instance: Instance): Promise<string[]> {
    const isKnown = (each: Instance) => Boolean(each.BlockDeviceMappings?.length) || stateOf(each) !== 'pending'
    const { BlockDeviceMappings = [] } = isKnown(instance)
      ? instance
      : await pollerOf(ec2).watch({
          stack: run.stack,
          signal,
          decide(seen, waitedMs) {
            const now = seen.instances.get(instances.idOf(instance)) ?? instance
            return isKnown(now) || waitedMs > ec2.lagMs ? now : undefined
          },
        })
    return BlockDeviceMappings.flatMap(({ Ebs }) => (Ebs?.DeleteOnTermination && Ebs.VolumeId) || [])
  }

  return {
    written,
    begin(ec2: Ec2, instance: Instance): void {
      const [id, implied] = [instances.idOf(instance), unwrittenTagsOf(instance)]
      // A slot alone can wait for the host's tags, which are written as the run ends. So can what fails here.
      if (implied.has('Name') && !begun.has(id))
        begun.set(
          id,
          name(ec2.until(signal), instance, implied).catch(() => {}),
        )
    },
    finished: () => Promise.all(begun.values()),
  }
}
