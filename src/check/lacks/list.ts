import { relative } from 'node:path'
import type { Problem } from '../../core/errors.ts'
import type { Lacks } from './find.ts'
import { ansibleRuns, isSlip, type Lack } from './lack.ts'

/** All the uses of one thing. */
type Uses = readonly [Lack, ...Lack[]]

const keyOf = ({ at, message }: Problem) => JSON.stringify([at?.file, at?.line, at?.column, message])
const placeOf = ({ problem: { at } }: Lack) => (at ? `${relative('.', at.file)}:${at.line}` : 'the command line')

function byThing(lacks: readonly Lack[]): Uses[] {
  const things = new Map<string, Uses>()
  for (const lack of new Map(lacks.map((each) => [keyOf(each.problem), each])).values()) {
    const earlier = things.get(lack.what)
    things.set(lack.what, earlier ? [...earlier, lack] : [lack])
  }
  return [...things.values()]
}

function listOf(things: readonly Uses[]): Problem {
  const width = Math.max(...things.map(([{ what }]) => what.length))
  const row = ([first, ...more]: Uses) =>
    `  ${first.what.padEnd(width)}  ${placeOf(first)}${more.length > 0 ? ` and ${more.length} more` : ''}`
  const wayOut = ([{ problem }]: Uses) => (problem.hint ? [`      ${problem.hint.replaceAll('\n', '\n      ')}`] : [])
  const [handed, others] = [
    things.filter(([first]) => ansibleRuns(first)),
    things.filter(([first]) => !ansibleRuns(first)),
  ]
  const lines = [
    ...(handed.length > 0 ? ['Add --with-ansible to run these through an installed Ansible:', ...handed.map(row)] : []),
    ...(others.length > 0 ? ['These need a change:', ...others.flatMap((uses) => [row(uses), ...wayOut(uses)])] : []),
    'A condition may skip them. A task that does come to one fails.',
  ]
  return {
    severity: 'warning',
    message: `muster lacks ${things.length} things that the plays may use`,
    hint: lines.join('\n'),
  }
}

/** One thing needs no list, and can have its line quoted. */
function aloneOf([first, ...more]: Uses, problems: readonly Problem[]): Problem {
  const problem = problems.find((each) => keyOf(each) === keyOf(first.problem)) ?? first.problem
  if (more.length === 0) return problem
  const also = `It is also used at ${more.slice(0, 3).map(placeOf).join(', ')}${more.length > 3 ? ', and elsewhere' : ''}.`
  return { ...problem, hint: [problem.hint ?? [], also].flat().join('\n') }
}

/** Check's problems, with one warning in place of those about what muster lacks. Errors stay as they are. */
export function withLacksListed(problems: readonly Problem[], { needed, foreign }: Lacks): Problem[] {
  const keysOf = (some: readonly Problem[]) => new Set(some.map(keyOf))
  const [reported, errors] = [keysOf(problems), keysOf(problems.filter(({ severity }) => severity === 'error'))]
  const folded = keysOf([...needed, ...foreign].filter((lack) => !isSlip(lack)).map(({ problem }) => problem))
  const slips = byThing(needed.filter(isSlip))
    .flat()
    .map(({ problem }) => problem)
  const things = byThing(needed.filter((lack) => !isSlip(lack))).filter(
    (uses) => !uses.some(({ problem }) => errors.has(keyOf(problem))),
  )
  return [
    ...problems.filter((problem) => problem.severity === 'error' || !folded.has(keyOf(problem))),
    ...slips.filter((problem) => !reported.has(keyOf(problem))),
    ...(things.length > 1 ? [listOf(things)] : things.map((uses) => aloneOf(uses, problems))),
  ]
}
