import fc from 'fast-check'
import pLimit from 'p-limit'
import { expect, onTestFinished, test } from 'vitest'
import { tagsOf } from '../../support/ec2.ts'
import { notingStack, type Project, typesIn, watchFleet } from '../../support/roll.ts'
import { project, QUICK, stackFile } from '../../support/stack.ts'
import { warmMuster } from '../model/runner.ts'

interface Trial {
  readonly file: string
  readonly seed: number
  readonly setUp?: string
  readonly command: string
  /** Gives the check of how things stand in the end. */
  watch(stack: Project): (where: string) => void
}

/** Kills the command at 30 of its calls, and runs it again at once. New instances are listed late. */
async function killAt30Points({ file, seed, setUp, command, watch }: Trial) {
  const lanes = [warmMuster(), warmMuster(), warmMuster()]
  onTestFinished(() => lanes.forEach(({ kill }) => void kill()))

  async function attempt(point?: readonly [number, 'before' | 'after']) {
    const muster = lanes.pop()
    const stack = await project({ 's.yml': file })
    const env = { ...stack.ec2.env, ...QUICK, HOME: `${stack.cwd}/home` }
    const run = (words: string) => muster.run(words.split(' '), stack.cwd, env)
    if (setUp) expect((await run(setUp)).exit).toBe(0)
    stack.ec2.setFaults({ lag: 0.2 })
    const check = watch(stack)
    let calls = 0
    const unhook = stack.ec2.onCall(({ action, moment }) => {
      // Polls come in varying numbers, so they are not counted.
      if (action === 'DescribeInstances') return
      if (moment === 'before') calls += 1
      if (point && calls === point[0] && moment === point[1]) muster.kill()
    })
    const { exit } = await run(command)
    unhook()
    const where = `killed ${point?.[1]} call ${point?.[0]}`
    if (point) expect((await run(command)).exit, where).toBe(0)
    check(where)
    lanes.push(muster)
    return { calls, wasKilled: exit === null }
  }

  const { calls } = await attempt()
  const everyPoint = Array.from(
    { length: calls - 2 },
    (_, n) =>
      [
        [n + 1, 'before'],
        [n + 1, 'after'],
      ] as const,
  ).flat()
  const [points] = fc.sample(fc.shuffledSubarray(everyPoint, { minLength: 30, maxLength: 30 }), { seed, numRuns: 1 })
  const attempts = await pLimit(lanes.length).map(points, attempt)
  expect(attempts.filter(({ wasKilled }) => wasKilled)).toHaveLength(30)
}

test(
  'a roll that is killed at any of 30 points never loses a host, and the next up finishes it',
  () =>
    killAt30Points({
      file: notingStack({ web: { count: 2 } }),
      seed: 14,
      setUp: 'up s.yml',
      command: 'up s.yml -e size=t3.small --replace --batch 1 --yes',
      watch(stack) {
        const fleet = watchFleet(stack)
        return (where) =>
          expect({ ...fleet, types: typesIn(stack), launched: stack.ec2.totals.launched }, where).toEqual({
            fewestServing: 2,
            mostLive: 3,
            types: ['s-web-1 t3.small', 's-web-2 t3.small'],
            launched: 4,
          })
      },
    }),
  900_000,
)

test(
  'a batched launch that is killed at any of 30 points is finished and named by the next up',
  () =>
    killAt30Points({
      file: stackFile({ a: { count: 12 }, b: { count: 11 } }),
      seed: 15,
      command: 'up s.yml',
      watch:
        ({ ec2 }) =>
        (where) => {
          const tags = ec2.live().map(tagsOf)
          const whole = tags.filter((each) => each['muster:slot'] === `${each.Name}#1` && each['muster:host'])
          expect([ec2.totals.launched, new Set(whole.map(({ Name }) => Name)).size], where).toEqual([23, 23])
        },
    }),
  900_000,
)
