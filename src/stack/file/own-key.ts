import { dirname } from 'node:path'
import { publicKeyOf } from '../../aws/ec2/key-material.ts'
import { openSshHeader } from '../../connection/ssh/openssh-header.ts'
import { isFile, pathFrom, readBytes } from '../../core/disk.ts'
import { MusterError, type Position } from '../../core/errors.ts'
import { type Raw, Template } from '../../core/value.ts'
import { repr } from '../../python/text.ts'
import { quoteWord } from '../../words/shell-words.ts'
import { writtenText } from '../../yaml/variables.ts'

/** `material` gives the public half, where `stack_key_file` is the path. It is missing if neither half is on this machine. */
export async function ownKey(
  given: Raw,
  stackFile: string,
): Promise<{ path: Raw; material: Raw | undefined; isHere: boolean }> {
  const beside = new Template("{{ lookup('file', stack_key_file ~ '.pub') }}")
  if (given instanceof Template) return { path: given, material: beside, isHere: true }
  const path = keyPathOf(given, stackFile)
  const isHere = isFile(path)
  if (isFile(`${path}.pub`)) return { path, material: beside, isHere }
  const asked = new Template(`{{ lookup('pipe', ${repr(`ssh-keygen -y -f ${quoteWord(path)}`)}) }}`)
  return { path, material: isHere ? ((await publicHalfOf(path)) ?? asked) : undefined, isHere }
}

export const keyPathOf = (given: Raw, stackFile: string): string =>
  pathFrom(dirname(stackFile), writtenText(given).replace(/\.pub$/, ''))

export const missingKey = (path: string, stackFile: string, at: Position | undefined) =>
  new MusterError(`the key ${path} that ${stackFile} names does not exist`, {
    at,
    hint: `Make one with: ssh-keygen -t ed25519 -f ${quoteWord(path)}`,
  })

/** As `type base64`, if it can be read with no passphrase. A plan runs no command to get it. */
export async function publicHalfOf(path: string): Promise<string | undefined> {
  const text = readBytes(path).toString()
  const blob = openSshHeader(text)?.publicKey
  if (blob) return `${blob.toString('latin1', 4, 4 + blob.readUInt32BE())} ${blob.toString('base64')}`
  return publicKeyOf(text).catch(() => (isFile(`${path}.pub`) ? readBytes(`${path}.pub`).toString().trim() : undefined))
}
