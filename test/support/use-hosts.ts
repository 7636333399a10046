import { afterAll, beforeAll } from 'vitest'
import { type Fleet, type HostOptions, startHosts } from './hosts.ts'

/** Hosts for all tests of a suite. The object is filled in before the first of them. */
export function useHosts(count: number, options: HostOptions = {}, prepare = async (_: Fleet) => {}) {
  const fleet = {} as Fleet
  beforeAll(async () => prepare(Object.assign(fleet, await startHosts(count, options))))
  afterAll(() => fleet.stop?.())
  return fleet
}
