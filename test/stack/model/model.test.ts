// Edits a stack's file as its users do, runs commands on it through faults and kills, and checks rules.ts at each step.
import fc from 'fast-check'
import { afterAll, expect, test } from 'vitest'
import { COMMANDS, runDown, runUp } from './commands.ts'
import { groups } from './files.ts'
import { warmMuster } from './runner.ts'
import { type Form, openWorld } from './world.ts'

const SEQUENCES = Number(process.env.MODEL_SEQUENCES ?? 24)
const FIRST_SEED = Number(process.env.MODEL_SEED ?? 1)
/** Commands mostly wait, so a few run side by side, each lane with a seed of its own. */
const LANES: Form[] = ['stack file', 'playbook', 'stack file', 'playbook']

const totalsOf = { 'stack file': {}, playbook: {} }

// Sequences that never got that far would prove nothing.
afterAll(() => {
  for (const [form, totals] of Object.entries(totalsOf).filter(([, each]) => Object.keys(each).length > 0)) {
    console.log(`${form}:`, Object.fromEntries(Object.entries(totals).sort()))
    expect(Object.keys(totals)).toEqual(
      expect.arrayContaining(['up: exit 0', 'down: instances ended', 'up: successions']),
    )
    expect(Object.keys(totals).join()).toMatch(/(NAT gateways|roles|records|load balancers) removed/)
  }
})

const firstGroups = fc.uniqueArray(groups, { selector: ({ name }) => name, minLength: 1, maxLength: 3 })

test.concurrent.for(LANES.map((form, lane) => [form, FIRST_SEED + lane] as const))(
  'nothing is destroyed or leaked that the user of a %s did not mean (seed %i)',
  { timeout: 120_000 + SEQUENCES * 30_000 },
  async ([form, seed]) => {
    const muster = warmMuster()
    const totals = totalsOf[form]
    const steps = fc.commands(COMMANDS, { maxCommands: 18, size: 'max' })
    const sequence = fc.asyncProperty(firstGroups, steps, async (first, commands) => {
      const [model, real] = [{ groups: first, lastGood: first }, await openWorld(muster, form, totals)]
      try {
        await runUp([{}, {}], model, real)
        await fc.asyncModelRun(() => ({ model, real }), commands)
        await runDown({}, model, real)
        expect(real.stateFiles().filter((path) => path.includes('/stacks/'))).toEqual([])
      } catch (error) {
        error.message += `\n${real.log.join('\n')}`
        throw error
      } finally {
        await real.close()
      }
    })
    const numRuns = Math.ceil(SEQUENCES / LANES.length)
    await fc
      .assert(sequence, {
        seed,
        numRuns,
        unbiased: true,
        includeErrorInReport: true,
        endOnFailure: process.env.MODEL_SHRINK === '0',
      })
      .finally(muster.kill)
  },
)
