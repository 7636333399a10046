import type { Cloud } from '../aws/cloud.ts'
import { accountOf } from '../aws/ec2/account.ts'
import type { Ec2 } from '../aws/ec2.ts'
import { type Access, NoRegion } from '../aws/runtime/client.ts'
import { ignoring } from '../aws/runtime/errors.ts'
import { MusterError } from '../core/errors.ts'
import type { Visit } from './state/records.ts'
import { StateFolder, worldOf } from './state/state-folder.ts'
import type { Surroundings } from './target.ts'

/** A region of an account in which a stack may have something. */
export interface Site {
  readonly ec2: Ec2
  readonly account: string
  readonly world: string
  readonly state: StateFolder
}

export interface Search {
  readonly stack: string
  readonly cloud: Cloud
  readonly surroundings: Surroundings
  /** From `--region`: look only there. */
  readonly only: readonly string[]
  /** Regions that the stack's file names. */
  readonly hinted: readonly string[]
}

export async function siteOf(ec2: Ec2, stack: string, { sandbox, emit }: Surroundings): Promise<Site> {
  const [world, account] = [worldOf(ec2.endpoint, sandbox?.stateKey), await accountOf(ec2)]
  return { ec2, account, world, state: StateFolder.of(stack, world, account, emit) }
}

export const visitsOf = (stack: string): Visit[] => StateFolder.all(stack).flatMap((state) => state.visits())

/** The regions that `up` recorded, those that the file names, and the default one. */
export async function findSites({ stack, cloud, surroundings, only, hinted }: Search): Promise<Site[]> {
  const sandboxKey = surroundings.sandbox?.stateKey
  const isHere = ({ world, endpoint }: Visit) =>
    sandboxKey === undefined
      ? !world.startsWith('sandbox.') || endpoint !== undefined
      : world === worldOf(undefined, sandboxKey)
  const visits = visitsOf(stack).filter((visit) => isHere(visit) && (only.length === 0 || only.includes(visit.region)))
  const recorded: Access[] = visits.map(({ region, profile, endpoint }) => ({ region, profile, endpoint }))
  const named = (only.length > 0 ? only : hinted).filter((region) => !visits.some((visit) => visit.region === region))
  const accesses = [...recorded, ...named.map((region) => ({ region }))]
  const connected = await Promise.all(accesses.map((access) => cloud.connect(access)))
  // The tasks' own profile or endpoint may be the only way in, and then the default region is out of reach.
  const needsDefault = only.length === 0 && !visits.some(({ profile, endpoint }) => profile || endpoint)
  const usual = needsDefault && (await cloud.connect().catch((error) => explainRegion(error, accesses.length > 0)))
  const distinct = [...new Set(usual ? [...connected, usual] : connected)]
  // A region that is only a guess may be closed to the account, which must not keep the stack's own from being searched.
  const certain = new Set(connected.slice(0, only.length > 0 ? undefined : recorded.length))
  const attempts = distinct.map((ec2) => siteOf(ec2, stack, surroundings))
  const anyAnswers = (await Promise.allSettled(attempts)).some(({ status }) => status === 'fulfilled')
  const closed = ignoring(...(anyAnswers ? ['AuthFailure', 'UnauthorizedOperation', 'OptInRequired'] : []))
  const found = await Promise.all(
    attempts.map((attempt, index) => (certain.has(distinct[index] as Ec2) ? attempt : attempt.catch(closed))),
  )
  const sites = found.flatMap((site) => site ?? [])
  return [...new Map(sites.map((site) => [`${site.state.path} ${site.ec2.region}`, site])).values()]
}

export function explainRegion(error: unknown, harmless = false): undefined {
  if (!(error instanceof NoRegion)) throw error
  error.hint = 'Give --region, or set AWS_REGION.'
  if (!harmless) throw error
}

/** Finding nothing proves nothing if `up` worked somewhere else. Gives the reason for doubt, if there is one. */
export function doubtAbout(stack: string, sites: readonly Site[]): MusterError | undefined {
  const others = visitsOf(stack).filter(
    ({ world, account }) => !sites.some((site) => site.world === world && site.account === account),
  )
  const other = others.find(({ world }) => sites.some((site) => site.world === world))
  if (!other) return undefined
  const folder = StateFolder.of(stack, other.world, other.account).path
  return new MusterError(
    `the stack "${stack}" was brought up in account ${other.account}, but these credentials are for account ${sites[0]?.account}`,
    { hint: `Use the credentials that "up" had. If that stack is gone, delete ${folder}.` },
  )
}

/** Says so if the stack was brought up in the sandbox and is looked for outside it, or the like. */
export function elsewhere(stack: string, sites: readonly Site[]): string | undefined {
  const other = visitsOf(stack).find(
    ({ world }) => !sites.some((site) => site.world === world) && !world.startsWith('sandbox.'),
  )
  if (other) {
    return `A stack of this name was brought up ${other.world === 'aws' ? 'on AWS itself' : 'at another endpoint'}, in ${other.region}.`
  }
  const rehearsed =
    !sites[0]?.world.startsWith('sandbox.') && visitsOf(stack).some(({ world }) => world.startsWith('sandbox.'))
  return rehearsed ? 'A stack of this name was brought up in the sandbox. To reach it, add --sandbox.' : undefined
}
