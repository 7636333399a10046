// What the parts of a stack file's expansion share.

import type { Position } from '../../core/errors.ts'
import { repr } from '../../python/text.ts'
import { patternOf } from './hidden-groups.ts'
import type { Group, StackFile } from './read.ts'
import { from, jinja, type Written } from './write.ts'

export const ownPlay = (name: string, hosts: 'localhost' | readonly Group[]) => ({
  name,
  hosts: hosts === 'localhost' ? hosts : patternOf(hosts),
  gather_facts: false,
  tags: ['always'],
})

/** For a play that calls AWS. */
export const regionDefaults = ({ region, positionOf }: StackFile): Written =>
  region === undefined ? undefined : from(positionOf('region'), { 'group/aws': { region } })

/** A task that fails, at that line, unless the condition holds. `detail` is an expression that ends the message. */
export const check = (at: Position | undefined, name: string, that: string, message: string, detail = "''"): Written =>
  from(at, { name, set_fact: { stack_checked: jinja(`(${that}) or undef(hint=${repr(message)} ~ (${detail}))`) } })

/** The launch's results for the group, as an expression. Under `min_count`, some have no instance. */
export const resultsOf = ({ name, settings }: Group): string =>
  `stack_launched.results | selectattr('item.0', 'eq', '${name}')${settings.has('min_count') ? " | selectattr('instances')" : ''}`

export const launchedOf = (group: Group): Written => jinja(`${resultsOf(group)} | list`)

/** A condition: the setting has a value. Its template may have given none, or `omit`. */
export const isGiven = (setting: string): string => `${setting} | default(none) not in [none, omit]`

export const orElse = (setting: string, fallback: string): string =>
  `(${setting} if ${isGiven(setting)} else ${fallback})`
