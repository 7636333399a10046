import { tagOf } from '../aws/tags.ts'
import { MusterError } from '../core/errors.ts'
import type { Emit } from '../core/events.ts'
import { TAG } from '../core/ownership.ts'
import { type CommandContext, plainCloud } from './context.ts'
import { type Given, readGiven } from './file/read.ts'
import { nameOf } from './file/sources.ts'
import { listFirstKinds, listOwned, searchOwned } from './listing.ts'
import { chosenName, type StackName } from './name.ts'
import { fileOrigin, refuseOtherOrigin } from './origin.ts'
import type { OwnedResource } from './owned.ts'
import { findRegions, type StackRegion } from './regions.ts'

/** How a command that runs no play says which stack it means. */
export interface StackChoice {
  readonly file?: string | undefined
  readonly stack?: string | undefined
  readonly region?: readonly string[] | undefined
}

export interface ListedRegion extends StackRegion {
  readonly owned: readonly OwnedResource[]
}

export interface FoundStack {
  readonly stack: StackName
  readonly sites: readonly ListedRegion[]
  readonly given: Given | undefined
}

/** Finds a stack, and what it holds, from its tags. */
export async function findStack(
  wanted: StackChoice,
  context: CommandContext,
  { readOnly = true, hostsOnly = false } = {},
): Promise<FoundStack> {
  const given = wanted.file === undefined ? undefined : readGiven(wanted.file)
  const stack = wanted.stack === undefined ? given && nameOf(given) : chosenName(wanted.stack)
  if (!stack) {
    throw new MusterError('which stack?', { hint: 'Give its file, or --stack NAME. "muster status" lists the stacks.' })
  }
  const sites = await findRegions({
    stack: stack.name,
    cloud: plainCloud(context, readOnly),
    context,
    only: wanted.region ?? [],
    hinted: given ? regionsIn(given) : [],
  })
  if (!hostsOnly) return { stack, given, sites: await withAllOwned(stack.name, sites, context.emit) }
  const lists = sites.map(async (site) => ({ ...site, owned: await listFirstKinds(site, stack.name) }))
  return { stack, given, sites: await Promise.all(lists) }
}

/** A command's first listing, which also learns what kinds the stack has. */
export async function withAllOwned(stack: string, sites: readonly StackRegion[], emit: Emit): Promise<ListedRegion[]> {
  const lists = await searchOwned(sites, stack, emit)
  return sites.map((site, index) => ({ ...site, owned: lists[index] ?? [] }))
}

export const withOwned = (stack: string, sites: readonly StackRegion[]): Promise<ListedRegion[]> =>
  Promise.all(sites.map(async (site) => ({ ...site, owned: await listOwned(site, stack) })))

/** Without the state folder, the file's own words are the only clue to where its stack is. */
export function regionsIn({ text }: Given): string[] {
  const named = text.replace(/^\s*#.*/gm, '').matchAll(/region["']?\s*[:=]\s*["']?([a-z]{2,4}(?:-[a-z]+)+-\d+)\b/g)
  return [...new Set([...named].flatMap(([, region]) => region ?? []))]
}

export const allOwned = (sites: readonly ListedRegion[]): OwnedResource[] => sites.flatMap(({ owned }) => owned)

export const regionNames = (sites: readonly StackRegion[]): string[] => [
  ...new Set(sites.map(({ session }) => session.region)),
]

/** A name that was derived from a file may stand for another file's stack. */
export function refuseNamesake({ stack, given, sites }: FoundStack): void {
  if (!stack.derived || !given) return
  const expected = fileOrigin(given.file)
  for (const { resource } of allOwned(sites)) refuseOtherOrigin(stack.name, expected, tagOf(resource, TAG.origin))
}
