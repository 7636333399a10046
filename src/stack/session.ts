import type { Access } from '../aws/client.ts'
import { type Cloud, createCloud } from '../aws/cloud.ts'
import type { Ec2 } from '../aws/ec2.ts'
import { holdsPrivateKey } from '../aws/key-material.ts'
import { keyPairs } from '../aws/kinds/key-pair.ts'
import type { InstanceMemory } from '../aws/known-instances.ts'
import { tagOf } from '../aws/tags.ts'
import { MusterError } from '../core/errors.ts'
import type { Emit } from '../core/events.ts'
import { type Ownership, type Step, TAG } from '../core/ownership.ts'
import { setExpiry } from './expiry.ts'
import { type Holding, ofKind, surveyHoldings } from './holdings.ts'
import type { StackName } from './name.ts'
import { refuseOtherOrigin } from './origin.ts'
import type { Gap } from './orphans.ts'
import { type Site, siteOf, visitsOf } from './sites.ts'
import type { SandboxPlace, StateFolder } from './state.ts'
import { plainCloud } from './target.ts'

export interface SessionOptions {
  readonly stack: StackName
  readonly origin: string
  readonly expiry: string | undefined
  /** For `plan`: nothing changes, in EC2 or on disk. */
  readonly readOnly: boolean
  readonly sandbox: SandboxPlace | undefined
  readonly mayReplace: Ownership['mayReplace']
  readonly emit: Emit
  readonly signal: AbortSignal
}

export interface EnteredSite extends Site {
  /** What the stack held there when the run began. */
  readonly before: readonly Holding[]
}

/** One run of `up` or `plan`. */
export interface Session {
  readonly cloud: Cloud
  readonly steps: readonly Step[]
  readonly failures: readonly Gap[]
  readonly sites: readonly EnteredSite[]
  /** Why the run may not go on, whatever the playbook does about a failed task: no way to AWS, or another's stack. */
  refusal(): MusterError | undefined
}

export function openSession(options: SessionOptions): Session {
  const { stack, origin, expiry, readOnly, sandbox, mayReplace, emit, signal } = options
  const steps: Step[] = []
  const failures: Gap[] = []
  const sites: EnteredSite[] = []
  let refusal: MusterError | undefined

  function stateIn(region?: string): StateFolder {
    const site = sites.find(({ ec2 }) => ec2.region === region) ?? sites[0]
    if (!site) throw new Error('The stack has no state before its first call to EC2')
    return site.state
  }

  function refuse(error: unknown): never {
    if (error instanceof MusterError) refusal ??= error
    throw error
  }

  const ownership: Ownership = {
    stack: stack.name,
    tags: { [TAG.stack]: stack.name, [TAG.origin]: origin, ...(expiry && { [TAG.expires]: expiry }) },
    note: (step) => void steps.push(step),
    noteFailure: (module, at) => void failures.push({ module, what: `the task at ${at.file}:${at.line} failed` }),
    checkOrigin(found) {
      try {
        if (stack.derived) refuseOtherOrigin(stack.name, origin, found)
      } catch (error) {
        refuse(error)
      }
    },
    mayReplace,
    keys: {
      read: (region, name) => stateIn(region).privateKey(region, name),
      save: (region, name, key) => stateIn(region).savePrivateKey(region, name, key),
      forget: (region, name) => stateIn(region).forgetPrivateKey(region, name),
      path: (region, name) => stateIn(region).keyFile(region, name),
    },
  }

  async function enter(ec2: Ec2, { profile, endpoint }: Access): Promise<void> {
    const [site, before] = await Promise.all([
      siteOf(ec2, stack.name, sandbox?.stateKey),
      surveyHoldings(ec2, stack.name),
    ])
    const namesakes = stack.derived ? await heldUnderOtherOrigins(site, options) : []
    for (const { resource } of [...before, ...namesakes]) ownership.checkOrigin(tagOf(resource, TAG.origin))
    await requirePrivateKeys(site, before)
    sites.push({ ...site, before })
    if (readOnly) return
    site.state.noteVisit({ region: ec2.region, account: site.account, world: site.world, origin, profile, endpoint })
    if (expiry) await setExpiry(ec2, before, expiry)
  }

  const memory: InstanceMemory = {
    hostKey: (id) => stateIn().hostKey(id),
    hostKeyFile: (id) => stateIn().hostKeyFile(id),
    pinHostKey: (id, key) => void (readOnly || stateIn().pinHostKey(id, key)),
    hasLogin: (id) => stateIn().host(id).reached === true,
    noteLogin: (id, login) => void (readOnly || stateIn().noteHost(id, { login, reached: true })),
  }

  const cloud = createCloud({
    emit,
    signal,
    ownership,
    memory,
    readOnly,
    sandboxEndpoint: sandbox?.endpoint,
    admit: enter,
  })
  const connect: Cloud['connect'] = (access) => cloud.connect(access).catch(refuse)
  return { cloud: { ...cloud, connect }, steps, failures, sites, refusal: () => refusal }
}

/** `-e env=test` may also choose another region or profile, where nothing shows that the name is taken. */
async function heldUnderOtherOrigins(here: Site, options: SessionOptions): Promise<Holding[]> {
  const cloud = plainCloud(options, true)
  const others = visitsOf(options.stack.name).filter(
    ({ origin, world, account, profile }) =>
      origin !== options.origin && world === here.world && (account === here.account || profile),
  )
  const lists = others.map(async ({ region, profile, endpoint }) =>
    surveyHoldings(await cloud.connect({ region, profile, endpoint }), options.stack.name),
  )
  return (await Promise.all(lists)).flat()
}

/** Going on would launch instances that nobody can log in to. */
async function requirePrivateKeys({ ec2, state }: Site, holdings: readonly Holding[]): Promise<void> {
  for (const { resource: pair } of ofKind(keyPairs, holdings)) {
    const name = pair.KeyName ?? ''
    const saved = state.privateKey(ec2.region, name)
    if (!tagOf(pair, TAG.generated) || (await holdsPrivateKey(pair, saved))) continue
    const problem = saved === undefined ? 'is not on this machine' : 'is not the one on this machine'
    throw new MusterError(`the private key of this stack's key pair "${name}" ${problem}`, {
      hint:
        `Copy it from the machine that first ran "up" to ${state.keyFile(ec2.region, name)}, or take the stack down and start again. ` +
        'A team should give its own key: "key:" in a stack file, or key_material in ec2_key.',
    })
  }
}
