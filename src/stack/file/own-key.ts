import { dirname } from 'node:path'
import { publicKeyOf } from '../../aws/ec2/key-material.ts'
import { openSshHeader } from '../../connection/ssh/openssh-header.ts'
import { isFile, pathFrom, readBytes } from '../../core/disk.ts'
import { MusterError, type Position } from '../../core/errors.ts'
import { type Raw, Template } from '../../core/value.ts'
import { repr } from '../../python/text.ts'
import { quoteWord } from '../../words/shell-words.ts'
import { writtenText } from '../../yaml/variables.ts'

/** The private key file that a stack file names, and what gives its public half where `stack_key_file` is that path. */
export async function ownKey(
  given: Raw,
  stackFile: string,
  at: Position | undefined,
): Promise<{ path: Raw; material: Raw }> {
  const beside = new Template("{{ lookup('file', stack_key_file ~ '.pub') }}")
  if (given instanceof Template) return { path: given, material: beside }
  const path = pathFrom(dirname(stackFile), writtenText(given).replace(/\.pub$/, ''))
  if (isFile(`${path}.pub`)) return { path, material: beside }
  if (isFile(path)) return { path, material: await publicHalf(path) }
  throw new MusterError(`the key ${path} that ${stackFile} names does not exist`, {
    at,
    hint: `Make one with: ssh-keygen -t ed25519 -f ${quoteWord(path)}`,
  })
}

/** Read here where that needs no passphrase, because a plan runs no command. */
async function publicHalf(path: string): Promise<Raw> {
  const text = readBytes(path).toString()
  const blob = openSshHeader(text)?.publicKey
  if (blob) return `${blob.toString('latin1', 4, 4 + blob.readUInt32BE())} ${blob.toString('base64')}`
  return publicKeyOf(text).catch(
    () => new Template(`{{ lookup('pipe', ${repr(`ssh-keygen -y -f ${quoteWord(path)}`)}) }}`),
  )
}
