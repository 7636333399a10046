// What the parts of a stack file's expansion share.
import type { Position } from '../../core/errors.ts'
import type { Group, StackFile } from './read.ts'
import { from, jinja, type Written } from './write.ts'

export const ownPlay = (name: string, hosts: string | readonly string[]) => ({
  name,
  hosts,
  gather_facts: false,
  tags: ['always'],
})

/** For a play that calls AWS. */
export const regionDefaults = ({ region, positionOf }: StackFile): Written =>
  region === undefined ? undefined : from(positionOf('region'), { 'group/aws': { region } })

/** A task that fails unless the condition holds. */
export const check = (at: Position | undefined, name: string, that: string, fail_msg: Written): Written =>
  from(at, { name, assert: { that, fail_msg, quiet: true } })

/** The launch's results for the group, as an expression. Under `min_count`, some have no instance. */
export const resultsOf = ({ name, settings }: Group): string =>
  `stack_launched.results | selectattr('item.0', 'eq', '${name}')${settings.has('min_count') ? " | selectattr('instances')" : ''}`

export const launchedOf = (group: Group): Written => jinja(`${resultsOf(group)} | list`)

/** A condition: the setting has a value. Its template may have given none, or `omit`. */
export const isGiven = (setting: string): string => `${setting} | default(none) not in [none, omit]`

export const orElse = (setting: string, fallback: string): string =>
  `(${setting} if ${isGiven(setting)} else ${fallback})`
