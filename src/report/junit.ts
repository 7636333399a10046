import { dumpJson } from '../python/json.ts'
import { toText } from '../python/text.ts'
import { inert } from './inert.ts'
import type { RunRecord, TaskEnd } from './run-record.ts'
import { safe, safeHost, scrubResult } from './scrub.ts'

const escaped = (text: string) =>
  inert(text.toWellFormed()).replace(/[&<>"\n\t\ufffe\uffff]/g, (character) =>
    character > '\ufffd' ? '\ufffd' : `&#${character.charCodeAt(0)};`,
  )

function element(name: string, attributes: Record<string, string | number>, children: string[] = []): string {
  const start = [name, ...Object.entries(attributes).map(([key, value]) => `${key}="${escaped(String(value))}"`)].join(
    ' ',
  )
  return children.length === 0 ? `<${start}/>` : `<${start}>\n${children.join('\n')}\n</${name}>`
}

/** A failed task is a failure and an unreachable host an error, unless the playbook ignored or rescued it. */
function verdict({ outcome, excuse }: TaskEnd): 'failure' | 'error' | 'skipped' | undefined {
  if (excuse) return undefined
  return ({ failed: 'failure', unreachable: 'error', skipped: 'skipped', ok: undefined, changed: undefined } as const)[
    outcome
  ]
}

function testCase(end: TaskEnd): string {
  const { host, task, outcome, excuse, milliseconds } = end
  const result = scrubResult(end.result)
  const kind = verdict(end)
  const message = toText(result.get('msg') ?? result.get('skip_reason') ?? outcome)
  const attributes = { classname: safeHost(host), name: safe(task.name), file: safe(task.at.file), line: task.at.line }
  return element('testcase', { ...attributes, time: (milliseconds / 1000).toFixed(3) }, [
    ...(kind ? [element(kind, { message })] : []),
    `<system-out>${escaped(`${outcome}${excuse ? ` (${excuse})` : ''}: ${dumpJson(result)}`)}</system-out>`,
  ])
}

function totals(ends: TaskEnd[]) {
  const count = (kind: string) => ends.filter((end) => verdict(end) === kind).length
  return { tests: ends.length, failures: count('failure'), errors: count('error'), skipped: count('skipped') }
}

/** A suite for each play, and a case for each task on each host. What stopped muster itself is an error too. */
export function junitReport({ plays, problems }: RunRecord): string {
  const ended = plays.map(({ name, tasks }) => ({ name, ends: [...tasks.values()].flatMap((task) => task.ends) }))
  const suites = ended.map(({ name, ends }) =>
    element('testsuite', { name: safe(name), ...totals(ends) }, ends.map(testCase)),
  )
  const errors = problems
    .filter((problem) => problem.severity === 'error')
    .map(({ message }) =>
      element('testcase', { classname: 'muster', name: safe(message) }, [element('error', { message: safe(message) })]),
    )
  if (errors.length > 0) {
    suites.push(element('testsuite', { name: 'muster', tests: errors.length, errors: errors.length }, errors))
  }
  const all = totals(ended.flatMap(({ ends }) => ends))
  const attributes = { name: 'muster', ...all, tests: all.tests + errors.length, errors: all.errors + errors.length }
  return `<?xml version="1.0" encoding="UTF-8"?>\n${element('testsuites', attributes, suites)}\n`
}
