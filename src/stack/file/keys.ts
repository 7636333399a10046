// The part of a stack file's expansion that makes its key pairs, and says which key this machine logs in with.
import type { Raw } from '../../core/value.ts'
import { repr } from '../../python/text.ts'
import { writtenText } from '../../yaml/variables.ts'
import type { CallerKey } from '../caller-key.ts'
import { missingKey, ownKey } from './own-key.ts'
import type { Group } from './read.ts'
import { from, jinja, type Written } from './write.ts'

export interface KeySetting {
  readonly stack: string
  readonly file: string
  readonly callerKey: CallerKey
  /** Nothing logs in, or a login that fails is done without. */
  readonly needsNoKey: boolean
}

export interface GroupKey {
  readonly task: Written
  /** The variable that has the task's result. */
  readonly register: string
  /** The private key to log in with. */
  readonly file: Raw | undefined
  /** The caller's public key, if new instances need it because the pair's private half is not here. */
  readonly standIn: Raw | undefined
}

/**
 * One key pair for each distinct key. A slash can't be in a stack's name, so no two stacks share a name.
 * These names are for new pairs: with `reuse`, a key keeps the pair that it has, however the groups have changed.
 */
export async function keysOf(groups: readonly Group[], { stack, file, callerKey, needsNoKey }: KeySetting) {
  const { authorized } = callerKey
  const idOf = ({ settings }: Group) => writtenText(settings.get('key') ?? '')
  // Two paths may lead to one key, and then the first names the pair.
  const ids = [...new Set(groups.map(idOf))].sort()
  const keyOf = async (id: string, index: number): Promise<GroupKey> => {
    const users = groups.filter((group) => idOf(group) === id)
    const reuse = users.map(({ name }) => `muster/${stack}/${name}`).sort()
    const name = id === '' || ids.length === 1 ? `muster/${stack}` : reuse[0]
    const register = id === '' ? 'stack_key' : `stack_key_${index + 1}`
    const given = users[0]?.settings.get('key')
    if (given === undefined) {
      const ifHere = (here: string, otherwise: string | undefined) =>
        jinja(`${here} if ${register}.key.private_key is defined else ${otherwise ? repr(otherwise) : 'omit'}`)
      return {
        task: { name: 'Generate a key pair', ec2_key: { name, key_type: 'ed25519', reuse }, register },
        register,
        file: ifHere(`${register}.key.private_key_file`, authorized?.file),
        standIn: authorized && ifHere('omit', authorized.publicKey),
      }
    }
    const at = users[0]?.positions.get('key')
    const { path, material, isHere } = await ownKey(given, file)
    if (material === undefined && !authorized && !needsNoKey) throw missingKey(String(path), file, at)
    const task =
      material === undefined
        ? { name: 'Find the key pair', ec2_key: { name, reuse, absent_key: path } }
        : { name: 'Import your key', ec2_key: { name, key_material: material, reuse }, vars: { stack_key_file: path } }
    const borrowed = isHere ? undefined : authorized
    const fallback = material === undefined ? undefined : path
    return {
      task: from(at, { ...task, register }),
      register,
      file: borrowed ? borrowed.file : fallback,
      standIn: borrowed?.publicKey,
    }
  }
  const keys = await Promise.all(ids.map(keyOf))
  const of = (group: Group) => keys[ids.indexOf(idOf(group))] as GroupKey
  const byGroup = groups.map((group) => `'${group.name}': '${of(group).register}'`).join(', ')
  const result = `hostvars.localhost[{${byGroup}}[inventory_hostname.rsplit('-', 1)[0]]]`
  /** For a task on a host: that of its own group's pair. */
  const publicHalf = jinja(`${result}.key.public_key | default(omit)`)
  return { tasks: keys.map(({ task }) => task), of, publicHalf }
}
