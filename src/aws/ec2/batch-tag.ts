// Instances of one launch call share its tags. One tag lists their slots, and each reads its own by its launch index.
import type { Instance } from '@aws-sdk/client-ec2'
import { TAG } from '../../core/ownership.ts'
import { type Tags, tagList, tagOf } from '../tags.ts'

/** `pattern` is a slot with `*` for its number, and the numbers ascend. As in `1-40,42 shop-web-*#1`. */
export function batchTag(pattern: string, numbers: readonly number[]): string {
  const ranges = numbers.map((number, index) => {
    const [follows, isFollowed] = [numbers[index - 1] === number - 1, numbers[index + 1] === number + 1]
    return follows ? (isFollowed ? '' : `-${number}`) : `,${number}`
  })
  return `${ranges.join('').slice(1)} ${pattern}`
}

/** Anyone can edit a tag, so a range is not believed beyond what a launch can have. */
const MOST_IN_A_RANGE = 1000

/** The slots of all that were launched with this instance. */
export function batchSlotsOf(instance: Instance): string[] {
  const [, ranges, before, after] = /^([\d,-]+) (.*)\*(.*)$/s.exec(tagOf(instance, TAG.slots) ?? '') ?? []
  return (ranges?.split(',') ?? []).flatMap((range) => {
    const [first = 0, last = first] = range.split('-').map(Number)
    const length = Math.min(last - first + 1, MOST_IN_A_RANGE)
    return Array.from({ length }, (_, index) => `${before}${first + index}${after}`)
  })
}

const unwritten = new WeakMap<Instance, Tags>()

/** The instance with its slot, and with its Name if that is what is numbered, though EC2 does not have them yet. */
export function withImpliedTags(instance: Instance): Instance {
  const slot = tagOf(instance, TAG.slot) ? undefined : batchSlotsOf(instance)[instance.AmiLaunchIndex ?? 0]
  if (slot === undefined) return instance
  const implied = new Map<string, string>([[TAG.slot, slot]])
  const isNameNumbered = tagOf(instance, TAG.slots)?.endsWith('*#1') && tagOf(instance, 'Name') === undefined
  if (isNameNumbered) implied.set('Name', slot.slice(0, -'#1'.length))
  const whole = { ...instance, Tags: [...(instance.Tags ?? []), ...tagList(implied)] }
  unwritten.set(whole, implied)
  return whole
}

/** Those tags of a listed instance that are only implied. */
export const unwrittenTagsOf = (instance: Instance): Tags => unwritten.get(instance) ?? new Map()
