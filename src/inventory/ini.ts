import { MusterError, messageOf, type Position, type Problem } from '../core/errors.ts'
import { authored, type Raw, type Value } from '../core/value.ts'
import { parseLiteral } from '../python/literal.ts'
import { splitWords } from '../words/shell-words.ts'
import { layouts } from '../yaml/positions.ts'
import { neverQuote } from '../yaml/source-lines.ts'
import { hostStatements } from './address.ts'
import type { Statement } from './statement.ts'
import { type Mistake, yamlOnHostLine, yamlUnderChildren, yamlUnderVars } from './yaml-in-ini.ts'

const SECTION = /^\[([^:\]\s]+)(?::(\w+))?\]\s*(?:[#;].*)?$/

type Warn = (problem: Problem) => void
type LineReader = (line: string, group: string, at: Position, warn: Warn) => Statement[]

const READERS = new Map<string, LineReader>([
  ['hosts', readHost],
  ['vars', readVariable],
  ['children', readChild],
])

export function parseIniInventory(text: string, file: string, warn: Warn): Statement[] {
  let group = 'ungrouped'
  let read: LineReader = readHost
  const statements = text.split(/\r\n?|\n/).flatMap((written, index): Statement[] => {
    const line = written.trim()
    if (line === '' || /^[#;]/.test(line)) return []
    const at = { file, line: index + 1, column: written.search(/\S/) + 1, length: line.length }
    const [, name, kind = 'hosts'] = SECTION.exec(line) ?? []
    if (name === undefined && !/^\[[^\]]*\]?$/.test(line)) return read(line, group, at, warn)
    const reader = READERS.get(kind)
    if (name === undefined || !reader) {
      const hint = 'Write [name], [name:vars] or [name:children], with no spaces in the name.'
      throw new MusterError('this is not a valid section', { at, hint })
    }
    group = name
    read = reader
    return [{ kind: 'group', name }]
  })
  return childrenAfterTheirSections(statements)
}

/** A child that is named before its own section joins its parent only there, which decides the order of hosts. */
function childrenAfterTheirSections(statements: readonly Statement[]): Statement[] {
  const sections = new Map<string, number>()
  for (const [index, { kind, name }] of statements.entries()) {
    if (kind === 'group' && !sections.has(name)) sections.set(name, index)
  }
  const turnOf = ({ kind, name }: Statement, index: number) =>
    kind === 'child' ? Math.max(index, (sections.get(name) ?? 0) + 0.5) : index
  return statements
    .map((statement, index) => ({ statement, turn: turnOf(statement, index) }))
    .sort((a, b) => a.turn - b.turn)
    .map(({ statement }) => statement)
}

function readHost(line: string, group: string, at: Position, warn: Warn): Statement[] {
  const [host = '', ...pairs] = wordsOf(line, at)
  const noHost = host === '' || host === '---' || /^[^[]*=|[^:]:$/.test(host)
  const strayWord = pairs.some((pair) => pair.indexOf('=') < 1)
  reportYaml(yamlOnHostLine(host, pairs, group), at, noHost || strayWord ? undefined : warn)
  if (noHost) {
    const hint = host.includes('=') ? `A group's variables go under [${group}:vars].` : 'Start the line with a host.'
    throw new MusterError('this is not the name of a host', { at, hint })
  }
  if (strayWord) {
    const hint = `Quote a value that has spaces. Put no spaces around =. A group's variables go under [${group}:vars].`
    throw new MusterError('everything after the host must be key=value', { at, hint })
  }
  return hostStatements(host, group, variablesOf(pairs, line, at), at)
}

/** A line that can be read as INI all the same is a warning, since Ansible runs with it. Any other is an error. */
function reportYaml(mistake: Mistake | undefined, at: Position, warn: Warn | undefined): void {
  if (!mistake) return
  // A value that was never read as one can't have been masked.
  neverQuote(at.file)
  if (!warn) throw new MusterError(mistake.message, { at, hint: mistake.hint })
  warn({ severity: 'warning', at, ...mistake })
}

function wordsOf(line: string, at: Position): string[] {
  try {
    return splitWords(line, { comments: true })
  } catch (error) {
    throw new MusterError(`this line cannot be split into words: ${messageOf(error)}`, { at })
  }
}

function readVariable(line: string, name: string, at: Position, warn: Warn): Statement[] {
  const isPair = line.indexOf('=') > 0
  reportYaml(yamlUnderVars(line), at, isPair ? warn : undefined)
  if (!isPair) {
    throw new MusterError('a line under :vars must be key=value', { at, hint: `Hosts go under [${name}].` })
  }
  const text = line.slice(line.indexOf('=') + 1).trim()
  if (/\s[#;]\s/.test(text) && parseLiteral(text) === undefined) {
    const hint = 'Move the remark to a line of its own, or put the value in quotes.'
    warn({ severity: 'warning', message: 'under :vars, a remark after a value is part of the value', at, hint })
  }
  return [{ kind: 'group', name, variables: variablesOf([line], line, at) }]
}

function readChild(line: string, parent: string, at: Position): Statement[] {
  const name = /^([^:\]\s]+)\s*(?:#.*)?$/.exec(line)?.[1]
  if (name !== undefined) return [{ kind: 'child', name, parent, at }]
  reportYaml(yamlUnderChildren(line, parent), at, undefined)
  throw new MusterError('a line under :children must be the name of one group', { at })
}

function variablesOf(pairs: readonly string[], line: string, lineAt: Position): Map<string, Raw> {
  const variables = new Map<string, Raw>()
  const keys = new Map<Raw, Position>()
  for (const pair of pairs) {
    const key = pair.slice(0, pair.indexOf('=')).trim()
    const text = pair.slice(pair.indexOf('=') + 1).trim()
    const at = { ...lineAt, column: lineAt.column + Math.max(0, line.indexOf(key)), length: key.length }
    const literal = parseLiteral(text)
    variables.set(key, asAuthored(literal === undefined ? text : literal, at))
    keys.set(key, at)
  }
  layouts.set(variables, { at: lineAt, keys, values: keys })
  return variables
}

function asAuthored(value: Value, at: Position): Raw {
  if (typeof value === 'string') return authored(value, at)
  if (Array.isArray(value)) return value.map((item) => asAuthored(item, at))
  return value instanceof Map ? new Map([...value].map(([key, item]) => [key, asAuthored(item, at)])) : value
}
