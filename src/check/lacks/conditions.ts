import { MusterError } from '../../core/errors.ts'
import { type Condition, type Raw, Template } from '../../core/value.ts'
import { evaluate, type Library, lazyDict } from '../../jinja/index.ts'
import { parse } from '../../jinja/inspect.ts'
import type { Scope } from '../../jinja/scope.ts'
import type { AnyNode } from '../../jinja/syntax/tree.ts'
import { truthy } from '../../python/text.ts'
import { inertScope } from '../rehearsal/sources.ts'
import { inspected } from '../templates.ts'
import { unlessRefused } from '../unless-refused.ts'
import { isSystemFact, type System } from './systems.ts'
import { definitionsOf, type Whereabouts } from './whereabouts.ts'

/** For each system: true, false, or not known. */
type Verdicts = readonly (boolean | undefined)[]

function notKnown(): never {
  throw new MusterError('this is known only during the run')
}

/** Sees the system's facts, and variables that are made of nothing else. Reading any other is an error. */
function scopeOn(system: System, where: Whereabouts, library: Library): Scope {
  const fact = (name: string) => (isSystemFact(name) ? system[name] : notKnown())
  function get(name: string): Raw {
    if (name === 'ansible_facts') return lazyDict(notKnown, fact)
    if (name.startsWith('ansible_')) return fact(name.slice('ansible_'.length))
    const [only, ...others] = definitionsOf(name, where)
    const isFormula = only instanceof Template && others.length === 0 && inspected(only, library).calls.size === 0
    return isFormula ? only : notKnown()
  }
  return { ...inertScope(library), get }
}

/** Whether a text names one of the system's facts, itself or through variables. */
function namesFact(text: string, where: Whereabouts, seen = new Set<string>()): boolean {
  return (text.match(/\w+/g) ?? []).some((word) => {
    if (isSystemFact(word.replace(/^ansible_/, ''))) return true
    if (seen.has(word)) return false
    seen.add(word)
    return definitionsOf(word, where).some((each) => each instanceof Template && namesFact(each.text, where, seen))
  })
}

/** Only what is about the system is worked out: any other part may take long, and is the run's to judge. */
function verdictsOnPart(text: string, where: Whereabouts, library: Library): Verdicts {
  if (/\b(lookup|query|q)\s*\(/.test(text) || !namesFact(text, where)) return []
  const verdictOn = (system: System) => truthy(evaluate({ text }, scopeOn(system, where, library)))
  return unlessRefused(() => where.systems.map(verdictOn)) ?? []
}

function verdictsOn(node: AnyNode, text: string, where: Whereabouts, library: Library): Verdicts {
  const inner = (part: AnyNode) => verdictsOn(part, text, where, library)
  if (node.kind === 'output') return inner(node.value)
  // `a is not b` is a `not` too, but the text of its input has the word in it.
  if (node.kind === 'not' && text.slice(node.start, node.input.start).includes('not'))
    return inner(node.input).map((verdict) => (verdict === undefined ? undefined : !verdict))
  if (node.kind !== 'and' && node.kind !== 'or') return verdictsOnPart(text.slice(node.start, node.end), where, library)
  const [left, right, deciding] = [inner(node.left), inner(node.right), node.kind === 'or']
  return where.systems.map((_, index) => {
    if (left[index] === deciding || right[index] === deciding) return deciding
    return left[index] === undefined ? undefined : right[index]
  })
}

/** The systems on which the conditions may all hold. */
export function systemsWhere(
  conditions: readonly Condition[],
  where: Whereabouts,
  library: Library,
): readonly System[] {
  let { systems } = where
  for (const condition of conditions) {
    if (typeof condition === 'boolean' || systems.length === 0) continue
    const [node, ...more] = unlessRefused(() => parse(condition)) ?? []
    const verdicts = node && more.length === 0 ? verdictsOn(node, condition.text, { ...where, systems }, library) : []
    systems = systems.filter((_, index) => verdicts[index] !== false)
  }
  return systems
}
