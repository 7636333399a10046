// A pattern takes a host before a group of the same name, so the host `web-1` of `web` hides a group `web-1`.

import type { Problem } from '../../core/errors.ts'
import type { Group } from './read.ts'

/** The group whose hosts are named like this one, and which of its hosts that would be. */
export function namesakeOf(name: string, names: readonly string[]): Group['namesake'] {
  const [, group = '', ordinal] = /^(.+)-([1-9]\d*)$/.exec(name) ?? []
  return names.includes(group) ? { group, ordinal: Number(ordinal) } : undefined
}

/** A subscript takes the group first, and the host only if the group is empty. */
const membersOf = (name: string) => `${name}[0:]`

/** The terms that select the hosts of these groups, and no others. */
export function patternOf(groups: readonly Group[]): string[] {
  const names = groups.map(({ name }) => name)
  return groups.flatMap(({ name, namesake }) => {
    if (!namesake) return name
    return names.includes(namesake.group) ? membersOf(name) : [membersOf(name), `!${namesake.group}`]
  })
}

export function hiddenGroupWarnings(groups: readonly Group[]): Problem[] {
  return groups.flatMap(({ name, namesake, at }) => {
    const count = groups.find((other) => other.name === namesake?.group)?.settings.get('count')
    if (!namesake || (typeof count === 'number' && count < namesake.ordinal)) return []
    const message = `"${name}" is also the name of a host of "${namesake.group}", and in a pattern it means that host`
    return { severity: 'warning', message, at, hint: `For the group, write "hosts: ${membersOf(name)}".` }
  })
}
