import { createHash } from 'node:crypto'
import { existsSync, readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { Document, parse, parseDocument } from 'yaml'
import { ROOT } from '../../support/cli.ts'
import type { System } from '../../support/hosts/debian-root.ts'
import { parseFailures } from './failures.ts'

const CASES = join(ROOT, 'test/differential/cases')
export const CASE_FOLDER = '/srv/case'

export type Differs = Record<string, string | { muster: unknown; because: string }>
export type Case = ReturnType<typeof loadCase>

export function caseNames(family: string) {
  const wanted = process.env.DIFFERENTIAL_CASES?.split(',').filter(Boolean) ?? []
  return readdirSync(join(CASES, family))
    .filter((file) => file.endsWith('.yml'))
    .map((file) => `${family}/${file.slice(0, -'.yml'.length)}`)
    .filter((name) => wanted.length === 0 || wanted.includes(name) || wanted.includes(family))
}

/** One task of the case as the runs of it that the playbook makes. */
function runsOf(node, task, index: number) {
  const copy = (settings: Record<string, unknown>) => {
    const clone = node.clone()
    for (const key of ['thorough', 'differs', 'fails']) clone.delete(key)
    for (const [key, value] of Object.entries(settings)) clone.set(key, String(value))
    return clone
  }
  if (!task.name) return [{ node: copy({}) }]
  const run = (suffix: string, register: string, settings = {}) => {
    const name = task.name + suffix
    return { name, register, node: copy({ name, register, ignore_errors: true, ...settings }) }
  }
  const real = run('', task.register ?? `result_${index}`)
  if (!task.thorough) return [real]
  return [run(' (check mode)', `check_${index}`, { check_mode: true }), real, run(' (again)', `again_${index}`)]
}

function playbookOf(runs) {
  const results = runs.filter(({ name }) => name).map(({ register }) => register)
  const save = {
    copy: { content: `{{ [${results.join(', ')}] | to_json }}`, dest: '{{ playbook_dir }}/results.json' },
    delegate_to: 'localhost',
    become: 'false',
  }
  const play = { hosts: 'fleet', gather_facts: 'false', become: 'true', vars: { dir: CASE_FOLDER } }
  const tasks = [...runs.map(({ node }) => node), save]
  return new Document([{ ...play, tasks }], { schema: 'failsafe' }).toString({ lineWidth: 0 })
}

export function loadCase(name: string) {
  const path = join(CASES, name)
  const source = readFileSync(`${path}.yml`, 'utf8')
  const { tasks, host = {}, watch = [], volatile = [], differs = {}, causes } = parse(source, { logLevel: 'error' })
  // With no schema to interpret them, scalars such as 0644 and `yes` reach both tools as they were written.
  const nodes = parseDocument(source, { schema: 'failsafe' }).get('tasks').items
  const expanded = tasks.map((task, index) => ({ task, runs: runsOf(nodes[index], task, index) }))
  const tests = expanded
    .filter(({ task }) => task.name)
    .map(({ task, runs }) => ({
      name: task.name,
      differs: task.differs ?? {},
      fails: parseFailures(task.fails, `${name}, "${task.name}"`, causes),
      runs: runs.map((run) => run.name),
    }))
  const runNames = tests.flatMap(({ runs }) => runs)
  const twice = runNames.find((each, index) => runNames.indexOf(each) !== index)
  if (twice) throw new Error(`${name} has two tasks named "${twice}"`)

  const playbook = playbookOf(expanded.flatMap(({ runs }) => runs))
  return {
    name,
    familyFolder: join(path, '..'),
    recordFile: (system?: System) => `${path}${system ? '.debian-13' : ''}.recorded.json`,
    supportFile: existsSync(`${path}.ts`) ? `${path}.ts` : undefined,
    host,
    watch: [CASE_FOLDER, ...watch],
    volatile,
    differs: differs as Differs,
    tests,
    runNames,
    playbook,
    /** Tells a record that was made from another version of the case. */
    fingerprint: createHash('sha1')
      .update(JSON.stringify([playbook, watch, volatile]))
      .digest('hex'),
  }
}
