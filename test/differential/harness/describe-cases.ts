import { existsSync, readFileSync } from 'node:fs'
import { afterAll, beforeAll, describe, expect, it } from 'vitest'
import type { System } from '../../support/hosts/debian-root.ts'
import { canStartHosts } from '../../support/hosts.ts'
import { type Case, caseNames, type Differs, loadCase } from './case.ts'
import { excuseFor, type Mismatch, mismatches } from './compare.ts'
import { wrongCauses } from './failures.ts'
import { recordCase, runCase } from './run.ts'

const CASES_AT_ONCE = 2
const RECORDING_MS = 30 * 60_000

/** A system has a record of its own only for the cases that Ansible answers otherwise there. */
function recordOf(each: Case, system?: System) {
  const file = [each.recordFile(system), each.recordFile()].find(existsSync)
  const record = file ? JSON.parse(readFileSync(file, 'utf8')) : {}
  if (record.fingerprint === each.fingerprint) return record
  throw new Error(
    `${each.name} has changed since it was recorded. Run: node scripts/record-differential.js ${each.name}`,
  )
}

const unused = (differs: Differs, found: Mismatch[]) =>
  Object.keys(differs).filter((key) => !found.some((mismatch) => excuseFor(mismatch, { [key]: differs[key] })))

function compareCase(each: Case, system: System | undefined, outcome: () => ReturnType<typeof runCase>) {
  let ansible: Awaited<ReturnType<typeof runCase>>
  let muster: typeof ansible
  beforeAll(async () => {
    ansible = recordOf(each, system)
    muster = await outcome()
  })
  const inRun = (run: string) =>
    mismatches(ansible.results[run], muster.results[run], [], run.endsWith('(check mode)')).map((mismatch) => ({
      run,
      ...mismatch,
    }))
  const inFiles = () => mismatches(ansible.files, muster.files, ['files'])

  for (const { name, runs, differs, fails } of each.tests) {
    it(name, () => {
      const found = runs.flatMap(inRun)
      const unexplained = found.filter((mismatch) => !excuseFor(mismatch, { ...each.differs, ...differs }))
      expect(unexplained, unexplained.map((mismatch) => JSON.stringify(mismatch)).join('\n')).toEqual([])
      expect(unused(differs, found), 'listed, but no longer different').toEqual([])
      const results = runs.map((run) => ({ ansible: ansible.results[run], muster: muster.results[run] }))
      const wrong = wrongCauses(fails, results)
      expect(wrong, wrong.join('\n')).toEqual([])
    })
  }

  it('leaves the same files, and lists no difference that is gone', () => {
    const unexplained = inFiles().filter((mismatch) => !excuseFor(mismatch, each.differs))
    expect(unexplained, unexplained.map((mismatch) => JSON.stringify(mismatch)).join('\n')).toEqual([])
    expect(unused(each.differs, [...each.runNames.flatMap(inRun), ...inFiles()])).toEqual([])
  })
}

/** Declares the tests for every case in cases/FAMILY. */
export async function describeCases(family: string, system?: System) {
  const names = caseNames(family)
  const skip = names.length === 0 || !(await canStartHosts(system))
  if (skip) return it.skip(`${family} behaves as in Ansible`)
  const cases = names.map(loadCase)
  if (process.env.DIFFERENTIAL_RECORD) {
    const due = cases.filter((each) => !system || existsSync(each.recordFile(system)))
    for (const each of due) it(`records ${each.name}`, () => recordCase(each, system), RECORDING_MS)
    if (due.length === 0) it.skip('has no record of its own')
    return
  }

  // Much of a case is waiting, so the next ones start while it runs.
  const started = new Map<Case, ReturnType<typeof runCase>>()
  function outcomeOf(index: number) {
    for (const each of cases.slice(index, index + CASES_AT_ONCE).filter((each) => !started.has(each))) {
      const running = runCase(each, 'muster', system)
      running.catch(() => {})
      started.set(each, running)
    }
    return started.get(cases[index])
  }
  afterAll(() => Promise.allSettled(started.values()))
  for (const [index, each] of cases.entries()) {
    describe(`${each.name}, as in Ansible`, () => compareCase(each, system, () => outcomeOf(index)))
  }
}
