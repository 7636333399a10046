// A stack file's `authorized_keys`: the keys, and the play that writes them.

import { dirname } from 'node:path'
import { decodeText, isFile, pathFrom, readBytes } from '../../core/disk.ts'
import { MusterError, type Position } from '../../core/errors.ts'
import type { Raw, RawDict } from '../../core/value.ts'
import { type KeyLine, parseKeyLine, spellKeyLine } from '../../modules/host/system/accounts/key-line.ts'
import { CONNECTION_VARIABLES } from '../../playbook/connection-settings.ts'
import { valuePosition } from '../../yaml/positions.ts'
import { writtenText } from '../../yaml/variables.ts'
import { ownPlay } from './parts.ts'
import type { Group } from './read.ts'
import { from, type Written } from './write.ts'

export interface TeamKey extends KeyLine {
  /** The file that it was read from. */
  readonly file: string | undefined
}

const HINT = 'Give a line such as "ssh-ed25519 AAAA...", or a file of such lines, like id_ed25519.pub.'

/** None if the file does not have the key. An empty list revokes them all. */
export function readTeamKeys(settings: RawDict, stackFile: string): TeamKey[] | undefined {
  const given = settings.get('authorized_keys') ?? null
  if (given === null) return undefined
  const at = valuePosition(settings, 'authorized_keys')
  const entries = Array.isArray(given) ? given : [given]
  return entries.flatMap((entry, index) => keysIn(entry, stackFile, valuePosition(entries, index) ?? at))
}

function keysIn(entry: Raw, stackFile: string, at: Position | undefined): TeamKey[] {
  const written = writtenText(entry).trim()
  const isText = /^\S*-----|(^|\s)(ssh|ecdsa|sk)-\S+\s|\n/.test(written)
  const file = isText ? undefined : pathFrom(dirname(stackFile), written)
  if (file !== undefined && !isFile(file)) throw new MusterError(`there is no key file ${file}`, { at, hint: HINT })
  const text = file === undefined ? written : decodeText(readBytes(file, 1), file)
  // Neither its text nor its place is given, since the place is shown with its line.
  if (text.includes('PRIVATE KEY')) {
    throw new MusterError(`${file ?? 'an entry of authorized_keys'} is a private key`, {
      at: file === undefined ? undefined : at,
      hint: 'Give the public half: the file that ends in .pub.',
    })
  }
  const keys = text.split(/\r\n?|\n/).flatMap((line, index) => {
    if (/^\s*(#|$)/.test(line)) return []
    const key = parseKeyLine(line)
    if (key && isWhole(key)) return { ...key, file }
    const place = file === undefined ? at : { file, line: index + 1, column: 1 }
    throw new MusterError(key ? 'this public key is damaged or cut short' : 'this is not a public key', {
      at: place,
      hint: HINT,
    })
  })
  if (keys.length === 0) throw new MusterError(`${file ?? 'this'} holds no key`, { at, hint: HINT })
  return keys
}

/** A key is a row of fields, each after its length, of which the first is its type. */
function isWhole({ type, blob }: KeyLine): boolean {
  const bytes = Buffer.from(blob, 'base64')
  let [offset, fields] = [0, 0]
  for (; offset + 4 <= bytes.length; fields++) offset += 4 + bytes.readUInt32BE(offset)
  return offset === bytes.length && fields > 1 && bytes.toString('latin1', 4, 4 + type.length) === type
}

/** `ownKey` gives the public half of each host's key pair, which a host that a colleague launched does not have yet. */
export function teamKeysPlay(
  keys: readonly TeamKey[],
  groups: readonly Group[],
  at: Position | undefined,
  ownKey?: Written,
): Written {
  const team_keys = { keys: keys.map((key) => spellKeyLine(key).trimEnd()), stack_key: ownKey }
  // They are for the login user, whatever a host's variables say of becoming another.
  const vars = Object.fromEntries(CONNECTION_VARIABLES.become.map((name) => [name, false]))
  return {
    ...ownPlay('Let the team in', groups),
    tasks: [from(at, { name: 'Write the authorized keys', team_keys, vars })],
  }
}
