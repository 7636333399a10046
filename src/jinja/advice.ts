import { didYouMean, nearest } from '../core/nearest.ts'
import type { Dict, Value } from '../core/value.ts'
import { typeName } from '../python/text.ts'

const MOST_LISTED = 20

/** The same field of an instance, as the old `ec2` module and as `ec2_instance` name it. */
const RENAMED_FIELDS = [
  ['public_ip', 'public_ip_address'],
  ['private_ip', 'private_ip_address'],
  ['dns_name', 'public_dns_name'],
  ['id', 'instance_id'],
] as const

const SPELLINGS: ReadonlyMap<string, string> = new Map([
  ['null', 'Write "none".'],
  ['yes', 'Write "true", or put the word in quotes.'],
  ['no', 'Write "false", or put the word in quotes.'],
  ['len', 'Write "VALUE | length".'],
  ['int', 'Write "VALUE | int".'],
  ['str', 'Write "VALUE | string".'],
  ['item', '"item" exists only in a task with a loop. Check that the loop lines up with the name of the task.'],
])

export function adviceOnName(name: string, known: readonly string[]): string {
  return SPELLINGS.get(name) ?? didYouMean(name, known) ?? `Define it, or write "${name} | default(...)".`
}

function loopAdvice(subject: string, dict: Dict, key: string): string | undefined {
  const results = dict.get('results')
  if (!Array.isArray(results)) return undefined
  if (key !== 'instances' && !results.some((result) => result instanceof Map && result.has(key))) return undefined
  const way = key === 'instances' ? `map(attribute='instances') | flatten` : `map(attribute='${key}')`
  return `${subject} was registered by a loop, so each item's result is under .results. Try:\n  ${subject}.results | ${way}`
}

function renameAdvice(dict: Dict, key: string): string | undefined {
  const [old, current] = RENAMED_FIELDS.find((names) => names.some((name) => name === key)) ?? []
  if (!old || !current) return undefined
  const other = key === old ? current : old
  if (dict.has(other)) return `Write "${other}" here: the old ec2 module says ${old}, and ec2_instance says ${current}.`
  if (old !== 'public_ip' || !dict.has('private_ip_address')) return undefined
  return 'This instance has no public_ip_address: it is private, or not running yet. It has a private_ip_address.'
}

function dottedKeyAdvice(subject: string, dict: Dict, key: string): string | undefined {
  const steps = key.split('.')
  if (steps.length < 2 || !dict.has(steps[0] ?? '')) return undefined
  return `Each pair of brackets takes one key. Try:\n  ${subject}${steps.map((step) => `['${step}']`).join('')}`
}

function contents(dict: Dict, key: Value): string {
  const keys = [...dict.keys()].filter((name) => typeof name !== 'object').map(String)
  if (keys.length === 0) return 'It is empty.'
  const more = keys.length > MOST_LISTED ? `, and ${keys.length - MOST_LISTED} more` : ''
  const close = typeof key === 'string' ? nearest(key, keys) : undefined
  const skipped = dict.has('skip_reason') ? 'The task that registered it was skipped. ' : ''
  return `${skipped}${close ? `Did you mean "${close}"? ` : ''}It has: ${keys.slice(0, MOST_LISTED).join(', ')}${more}.`
}

/** Says what `container` does hold, or the usual mistake behind asking it for `key`. */
export function adviceOnMember(subject: string, container: Value, key: Value): string {
  if (container instanceof Map) {
    if (typeof key !== 'string') return contents(container, key)
    const special = loopAdvice(subject, container, key) ?? renameAdvice(container, key)
    return special ?? dottedKeyAdvice(subject, container, key) ?? contents(container, key)
  }
  if (container === null) return 'It is None.'
  if (!Array.isArray(container)) return `It is of type ${typeName(container)}.`
  const size = `It is a list of ${container.length} ${container.length === 1 ? 'item' : 'items'}.`
  if (typeof key !== 'string' || container.length === 0) return size
  return `${size} Pick one with [0], or take "${key}" from each with "| map(attribute='${key}')".`
}
