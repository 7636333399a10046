// Writing the stack's own tags onto what exists already.
import type { Ec2 } from '../aws/ec2.ts'
import { ignoring } from '../aws/runtime/errors.ts'
import { LONGEST_TAG_VALUE } from '../aws/tags.ts'
import { chunks } from '../core/lists.ts'
import type { Holding } from './holdings.ts'

export async function tagAll(ec2: Ec2, holdings: readonly Holding[], Key: string, Value: string): Promise<void> {
  const tag = (Resources: string[]) => ec2.call('CreateTags', { Resources, Tags: [{ Key, Value }] })
  for (const ids of chunks(
    holdings.map(({ id }) => id),
    500,
  )) {
    // One that has just gone, such as a terminated instance's disk, fails the whole call.
    const done = await tag(ids).catch(ignoring('.NotFound'))
    for (const id of done ? [] : ids) await tag([id]).catch(ignoring('.NotFound'))
  }
}

const encodeWord = (word: string) => word.toWellFormed().replace(/[%\s\p{C}]/gu, encodeURIComponent)

/** As many of the words as one tag holds, with spaces between them. */
export function packWords(words: readonly string[]): { value: string; leftOut: string[] } {
  let value = ''
  const leftOut: string[] = []
  for (const word of words) {
    const longer = `${value} ${encodeWord(word)}`.trimStart()
    if (longer.length <= LONGEST_TAG_VALUE) value = longer
    else leftOut.push(word)
  }
  return { value, leftOut }
}

/** Anyone with the account can edit a tag, so a word that does not decode is passed over. */
export function unpackWords(value = ''): string[] {
  return value.split(' ').flatMap((word) => {
    try {
      return decodeURIComponent(word) || []
    } catch {
      return []
    }
  })
}
