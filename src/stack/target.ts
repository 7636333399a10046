import { type Cloud, createCloud } from '../aws/cloud.ts'
import { MusterError } from '../core/errors.ts'
import type { Emit } from '../core/events.ts'
import { type Given, readGiven } from './file/read.ts'
import { nameOf } from './file/sources.ts'
import { type Holding, holdingsOf } from './holdings.ts'
import { chosenName, type StackName } from './name.ts'
import { findSites, type Site } from './sites.ts'
import type { HostRecord } from './state/records.ts'
import type { SandboxPlace } from './state/state-folder.ts'

/** How a command that runs no play says which stack it means. */
export interface Wanted {
  readonly file?: string | undefined
  readonly stack?: string | undefined
  readonly region?: readonly string[] | undefined
}

export interface Surroundings {
  readonly emit: Emit
  readonly signal: AbortSignal
  readonly sandbox?: SandboxPlace | undefined
}

export interface HeldSite extends Site {
  readonly holdings: readonly Holding[]
}

export interface Target {
  readonly stack: StackName
  readonly sites: readonly HeldSite[]
}

export const plainCloud = ({ emit, signal, sandbox }: Surroundings, readOnly: boolean): Cloud =>
  createCloud({ emit, signal, readOnly, sandboxEndpoint: sandbox?.endpoint })

/** Finds a stack, and what it holds, from its tags. */
export async function findTarget(
  wanted: Wanted,
  surroundings: Surroundings,
  cloud = plainCloud(surroundings, true),
): Promise<Target> {
  const given = wanted.file === undefined ? undefined : readGiven(wanted.file)
  const stack = wanted.stack === undefined ? given && nameOf(given) : chosenName(wanted.stack)
  if (!stack) {
    throw new MusterError('which stack?', { hint: 'Give its file, or --stack NAME. "muster status" lists the stacks.' })
  }
  const sites = await findSites({
    stack: stack.name,
    cloud,
    surroundings,
    only: wanted.region ?? [],
    hinted: given ? regionsIn(given) : [],
  })
  return { stack, sites: await withHoldings(stack.name, sites) }
}

export const withHoldings = (stack: string, sites: readonly Site[]): Promise<HeldSite[]> =>
  Promise.all(sites.map(async (site) => ({ ...site, holdings: await holdingsOf(site.ec2, stack) })))

/** Without the state folder, the file's own words are the only clue to where its stack is. */
function regionsIn({ text }: Given): string[] {
  const named = text.replace(/^\s*#.*/gm, '').matchAll(/region["']?\s*[:=]\s*["']?([a-z]{2,4}(?:-[a-z]+)+-\d+)\b/g)
  return [...new Set([...named].flatMap(([, region]) => region ?? []))]
}

export const allHeld = (sites: readonly HeldSite[]): Holding[] => sites.flatMap(({ holdings }) => holdings)

export const regionsOf = (sites: readonly Site[]): string[] => [...new Set(sites.map(({ ec2 }) => ec2.region))]

export const recordsOf =
  (sites: readonly Site[]) =>
  (id: string): HostRecord =>
    Object.assign({}, ...sites.map(({ state }) => state.host(id)))
