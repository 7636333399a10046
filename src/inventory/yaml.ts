import { MusterError, type Position, type Problem } from '../core/errors.ts'
import { didYouMean } from '../core/nearest.ts'
import type { Raw, RawDict, Variables } from '../core/value.ts'
import { keyPosition } from '../yaml/positions.ts'
import { variablesFrom, writtenText } from '../yaml/variables.ts'
import { hostStatements } from './address.ts'
import type { Statement } from './statement.ts'

const SECTIONS = ['hosts', 'children', 'vars']

interface Named {
  readonly name: string
  readonly value: Raw
  readonly at: Position | undefined
}

export function readYamlInventory(groups: RawDict, warn: (problem: Problem) => void): Statement[] {
  function readGroup(group: Named): Statement[] {
    const { name } = group
    const said = entriesOf(group).flatMap((section): Statement[] => {
      if (section.name === 'vars') return [{ kind: 'group', name, variables: variablesOf(section) }]
      if (section.name === 'hosts') {
        return entriesOf(section).flatMap((host) => hostStatements(host.name, name, variablesOf(host), host.at))
      }
      if (section.name === 'children') {
        return entriesOf(section).flatMap((child) => [
          ...readGroup(child),
          { kind: 'child', name: child.name, parent: name, at: child.at },
        ])
      }
      const hint = didYouMean(section.name, SECTIONS) ?? 'A group holds only hosts, children and vars.'
      warn({ severity: 'warning', message: `"${section.name}" in the group ${name} is ignored`, at: section.at, hint })
      return []
    })
    return [{ kind: 'group', name }, ...said]
  }
  return entriesOf({ name: 'an inventory', value: groups, at: undefined }).flatMap(readGroup)
}

function entriesOf({ name, value, at }: Named): Named[] {
  if (value === null) return []
  if (typeof value === 'string' && SECTIONS.includes(name)) return [{ name: value, value: null, at }]
  if (!(value instanceof Map)) {
    const hint = 'End each name with a colon, and put no dash before it.'
    throw new MusterError(`${name} must be a dictionary`, { at, hint })
  }
  return [...value].map(([key, item]) => ({ name: writtenText(key), value: item, at: keyPosition(value, key) }))
}

function variablesOf({ name, value, at }: Named): Variables {
  const variables = variablesFrom(value === '' ? null : value)
  if (variables) return variables
  throw new MusterError(`${name} must hold a dictionary of variables`, { at, hint: 'Write each as "name: value".' })
}
