import { expect } from 'vitest'
import { folder, type Options, startMuster } from '../../../support/cli.ts'
import type { Fleet } from '../../../support/hosts.ts'

interface Extras extends Options {
  flags?: string[]
  files?: Record<string, string>
}

/** Starts tasks on a fleet, as root. */
export function startPlay(fleet: Fleet, tasks: unknown[], { flags = [], files, env }: Extras = {}) {
  const play = JSON.stringify([{ hosts: 'fleet', become: true, gather_facts: false, tasks }])
  const cwd = folder({ 'play.yml': play, ...files })
  return startMuster(['run', '-i', fleet.inventory, ...flags, 'play.yml'], { cwd, env })
}

/** Runs tasks on a fleet, and gives what was printed. */
export async function playOn(fleet: Fleet, tasks: unknown[], extras: Extras & { exit?: number } = {}) {
  const { exit, output } = await startPlay(fleet, tasks, extras).finished
  expect(exit, output).toBe(extras.exit ?? 0)
  return output
}
