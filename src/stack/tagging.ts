// Writing the stack's own tags onto what exists already.
import { ec2Service } from '../aws/ec2/service.ts'
import { ignoring } from '../aws/runtime/errors.ts'
import type { AwsSession } from '../aws/runtime/session.ts'
import { LONGEST_TAG_VALUE, tagOf } from '../aws/tags.ts'
import type { OwnedResource } from './owned.ts'

/** `null` takes the tag off. */
export async function tagAll(session: AwsSession, all: readonly OwnedResource[], key: string, value: string | null) {
  const owned = all.filter(({ resource }) => value !== null || tagOf(resource, key) !== undefined)
  const change = value === null ? { unset: [key] } : { set: new Map([[key, value]]) }
  for (const ownership of new Set(owned.map(({ kind }) => kind.ownership))) {
    if (ownership.by === 'parent') continue
    const targets = owned.filter(({ kind }) => kind.ownership === ownership)
    const gone = ignoring(...targets.slice(0, 1).flatMap(({ kind }) => kind.service.goneCodes))
    await ownership.write(session, targets, change).catch(gone)
  }
}

/** Writes the tag on those in EC2 that lack it, since only EC2's tags take any text. */
export function tagInEc2(session: AwsSession, owned: readonly OwnedResource[], key: string, value: string) {
  const lacking = owned.filter(({ kind, resource }) => kind.service === ec2Service && tagOf(resource, key) !== value)
  return tagAll(session, lacking, key, value)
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
