import type { Cloud } from '../aws/cloud.ts'
import { accountOf } from '../aws/ec2/account.ts'
import { ec2Service } from '../aws/ec2/service.ts'
import type { Access } from '../aws/runtime/access.ts'
import { NoRegion } from '../aws/runtime/client.ts'
import { ignoring } from '../aws/runtime/errors.ts'
import type { AwsSession } from '../aws/runtime/session.ts'
import { MusterError } from '../core/errors.ts'
import type { CommandContext } from './context.ts'
import type { Visit } from './state/records.ts'
import { endpointKeyOf, StateFolder } from './state/state-folder.ts'

/** A region of an account in which a stack may have something. */
export interface StackRegion {
  readonly session: AwsSession
  readonly account: string
  readonly endpointKey: string
  readonly state: StateFolder
  /** The ids of the later kinds that the stack has made. Listings add what they learn. */
  readonly usedKinds: Set<string>
}

export interface Search {
  readonly stack: string
  readonly cloud: Cloud
  readonly context: CommandContext
  /** From `--region`: look only there. */
  readonly only: readonly string[]
  /** Regions that the stack's file names. */
  readonly hinted: readonly string[]
}

export async function regionOf(
  session: AwsSession,
  stack: string,
  { sandbox, emit }: CommandContext,
): Promise<StackRegion> {
  const [endpointKey, account] = [
    endpointKeyOf(session.endpoint, sandbox?.stateKey),
    await accountOf(session.api(ec2Service)),
  ]
  const state = StateFolder.of(stack, endpointKey, account, emit)
  return { session, account, endpointKey, state, usedKinds: new Set(state.usedKinds()) }
}

export const visitsOf = (stack: string): Visit[] => StateFolder.all(stack).flatMap((state) => state.visits())

/** The regions that `up` recorded, those that the file names, and the default one. */
export async function findRegions({ stack, cloud, context, only, hinted }: Search): Promise<StackRegion[]> {
  const sandboxKey = context.sandbox?.stateKey
  const isHere = ({ endpointKey, endpoint }: Visit) =>
    sandboxKey === undefined
      ? !endpointKey.startsWith('sandbox.') || endpoint !== undefined
      : endpointKey === endpointKeyOf(undefined, sandboxKey)
  const visits = visitsOf(stack).filter((visit) => isHere(visit) && (only.length === 0 || only.includes(visit.region)))
  const recorded: Access[] = visits.map(({ region, profile, endpoint }) => ({ region, profile, endpoint }))
  const named = (only.length > 0 ? only : hinted).filter((region) => !visits.some((visit) => visit.region === region))
  const accesses = [...recorded, ...named.map((region) => ({ region }))]
  const connected = await Promise.all(accesses.map((access) => cloud.connect(ec2Service, access)))
  // The tasks' own profile or endpoint may be the only way in, and then the default region is out of reach.
  const needsDefault = only.length === 0 && !visits.some(({ profile, endpoint }) => profile || endpoint)
  const usual =
    needsDefault && (await cloud.connect(ec2Service).catch((error) => explainRegion(error, accesses.length > 0)))
  const distinct = [...new Set(usual ? [...connected, usual] : connected)]
  // A region that is only a guess may be closed to the account, which must not keep the stack's own from being searched.
  const certain = new Set<AwsSession>(connected.slice(0, only.length > 0 ? undefined : recorded.length))
  const attempts = distinct.map((session) => regionOf(session, stack, context))
  const anyAnswers = (await Promise.allSettled(attempts)).some(({ status }) => status === 'fulfilled')
  const closed = ignoring(...(anyAnswers ? ['AuthFailure', 'UnauthorizedOperation', 'OptInRequired'] : []))
  const found = await Promise.all(
    attempts.map((attempt, index) => (certain.has(distinct[index] as AwsSession) ? attempt : attempt.catch(closed))),
  )
  const sites = found.flatMap((site) => site ?? [])
  return [...new Map(sites.map((site) => [`${site.state.path} ${site.session.region}`, site])).values()]
}

export function explainRegion(error: unknown, harmless = false): undefined {
  if (!(error instanceof NoRegion)) throw error
  error.hint = 'Give --region, or set AWS_REGION.'
  if (!harmless) throw error
}

/** Finding nothing proves nothing if `up` worked somewhere else. Gives the reason for doubt, if there is one. */
export function doubtAbout(stack: string, sites: readonly StackRegion[]): MusterError | undefined {
  const others = visitsOf(stack).filter(
    ({ endpointKey, account }) => !sites.some((site) => site.endpointKey === endpointKey && site.account === account),
  )
  const other = others.find(({ endpointKey }) => sites.some((site) => site.endpointKey === endpointKey))
  if (!other) return undefined
  const folder = StateFolder.of(stack, other.endpointKey, other.account).path
  return new MusterError(
    `the stack "${stack}" was brought up in account ${other.account}, but these credentials are for account ${sites[0]?.account}`,
    { hint: `Use the credentials that "up" had. If that stack is gone, delete ${folder}.` },
  )
}

/** Says so if the stack was brought up in the sandbox and is looked for outside it, or the like. */
export function elsewhere(stack: string, sites: readonly StackRegion[]): string | undefined {
  const other = visitsOf(stack).find(
    ({ endpointKey }) => !sites.some((site) => site.endpointKey === endpointKey) && !endpointKey.startsWith('sandbox.'),
  )
  if (other) {
    return `A stack of this name was brought up ${other.endpointKey === 'aws' ? 'on AWS itself' : 'at another endpoint'}, in ${other.region}.`
  }
  const rehearsed =
    !sites[0]?.endpointKey.startsWith('sandbox.') &&
    visitsOf(stack).some(({ endpointKey }) => endpointKey.startsWith('sandbox.'))
  return rehearsed ? 'A stack of this name was brought up in the sandbox. To reach it, add --sandbox.' : undefined
}
