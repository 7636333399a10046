import type { Instance } from '@aws-sdk/client-ec2'
import { type Cloud, createCloud } from '../aws/cloud.ts'
import { instanceName, instances } from '../aws/ec2/instance.ts'
import type { InstanceMemory } from '../aws/ec2/known-instances.ts'
import type { Ec2 } from '../aws/ec2.ts'
import type { Ownership } from '../aws/ownership.ts'
import type { Access } from '../aws/runtime/client.ts'
import { tagOf } from '../aws/tags.ts'
import { isFile } from '../core/disk.ts'
import { MusterError } from '../core/errors.ts'
import { firstFew } from '../core/lists.ts'
import { type Step, TAG } from '../core/ownership.ts'
import { hostTagsOf } from './fleet/host-tags.ts'
import { type Narrowing, withinLimit } from './fleet/limit.ts'
import { recordHandedOver } from './handed-over.ts'
import { type Holding, surveyHoldings } from './holdings.ts'
import type { StackName } from './name.ts'
import { refuseOtherOrigin } from './origin.ts'
import type { Gap } from './orphans.ts'
import { resourceOf } from './plan.ts'
import { type AskToReplace, replacementTurns } from './replacement-turns.ts'
import { type Site, siteOf, visitsOf } from './sites.ts'
import { requirePrivateKeys } from './state/private-keys.ts'
import type { Visit } from './state/records.ts'
import type { StateFolder } from './state/state-folder.ts'
import { tagAll } from './tagging.ts'
import { plainCloud, type Surroundings } from './target.ts'

export interface SessionOptions extends Surroundings {
  readonly stack: StackName
  readonly origin: string
  readonly expiry: string | undefined
  /** For `plan`: nothing changes, in EC2 or on disk. */
  readonly readOnly: boolean
  /** Only under `--replace`. */
  readonly askToReplace: AskToReplace | undefined
  /** Known once the plays are about to start. */
  narrowing(): Narrowing
}

export interface EnteredSite extends Site {
  /** What the stack held there when the run began. */
  readonly before: readonly Holding[]
  readonly visit: Visit
  /** The generated private keys that this run has had in hand, by the key pair's name. */
  readonly privateKeys: Map<string, string>
}

/** One run of `up` or `plan`. */
export interface Session {
  readonly cloud: Cloud
  readonly steps: readonly Step[]
  readonly failures: readonly Gap[]
  readonly sites: readonly EnteredSite[]
  /** Under `plan`, the instances that would be new or in other groups, by id. */
  readonly foreseen: ReadonlyMap<string, Instance>
  /** The tasks that this run handed to Ansible. */
  readonly handedOver: ReadonlySet<string>
  /** What the summary must say, or say again. */
  warnings(): string[]
  /** Why the run may not go on, whatever the playbook does about a failed task: no way to AWS, or another's stack. */
  refusal(): MusterError | undefined
}

export function openSession(options: SessionOptions): Session {
  const { stack, origin, expiry, readOnly, sandbox, emit, signal } = options
  const steps: Step[] = []
  const failures: Gap[] = []
  const sites: EnteredSite[] = []
  const foreseen = new Map<string, Instance>()
  const handedOver = new Set<string>()
  const ended = new Set<string>()
  /** Each remark for the summary, with the names of those that it is about. */
  const remarks = new Map<string, Set<string>>()
  const remark = (what: string, name: string) =>
    void remarks.set(what, (remarks.get(what) ?? new Set<string>()).add(name))
  let refusal: MusterError | undefined

  function siteIn(region?: string): EnteredSite {
    const site = sites.find(({ ec2 }) => ec2.region === region) ?? sites[0]
    if (!site) throw new Error('The stack has no state before its first call to EC2')
    return site
  }
  const stateIn = (region?: string): StateFolder => siteIn(region).state
  const declaredAs = (name = '') => options.narrowing().declared?.get(name)

  function refuse(error: unknown): never {
    if (error instanceof MusterError) refusal ??= error
    throw error
  }

  function refusing<T>(work: () => T): T {
    try {
      return work()
    } catch (error) {
      refuse(error)
    }
  }

  const ownership: Ownership = {
    stack: stack.name,
    tags: { [TAG.stack]: stack.name, [TAG.origin]: origin, ...(expiry && { [TAG.expires]: expiry }) },
    note(step) {
      steps.push(step)
      if (readOnly && (step.action === 'remove' || step.action === 'replace')) ended.add(step.id)
    },
    noteFailure: (module, at) => void failures.push({ module, what: `the task at ${at.file}:${at.line} failed` }),
    checkOrigin: (found) => refusing(() => void (stack.derived && refuseOtherOrigin(stack.name, origin, found))),
    takeTurn: replacementTurns(options.askToReplace),
    withinLimit: (wanted, verb) =>
      refusing(() =>
        withinLimit(wanted, verb, options.narrowing(), sites, (why, instance) => remark(why, instanceName(instance))),
      ),
    announceRemoval: (doomed) => emit({ type: 'removing', stack: stack.name, resources: doomed.map(resourceOf) }),
    hasEnded: (id) => ended.has(id),
    foresee: (instance) => void foreseen.set(instances.idOf(instance), instance),
    hostTags(name) {
      const host = declaredAs(name)
      return host ? hostTagsOf(host).tags : new Map()
    },
    async noteHandOver(task, access) {
      if (handedOver.has(task)) return
      handedOver.add(task)
      // Ansible has ways to AWS that muster lacks, so only another's stack is a reason to stop.
      if (access) await cloud.connect(access).catch((error) => error === refusal && refuse(error))
      for (const site of sites) {
        await recordHandedOver({ ...site, holdings: await surveyHoldings(site.ec2, stack.name) }, [task], emit)
      }
    },
    keys: {
      read: (region, name) => stateIn(region).privateKey(region, name),
      save(region, name, key) {
        const kept = stateIn(region).savePrivateKey(region, name, key)
        siteIn(region).privateKeys.set(name, kept)
        return kept
      },
      forget: (region, name) => stateIn(region).forgetPrivateKey(region, name),
      path: (region, name) => stateIn(region).keyFile(region, name),
    },
  }

  async function enter(ec2: Ec2, { profile, endpoint }: Access): Promise<void> {
    const [site, before] = await Promise.all([siteOf(ec2, stack.name, options), surveyHoldings(ec2, stack.name)])
    site.state.requireKnownFormat()
    const namesakes = stack.derived ? await heldUnderOtherOrigins(site, options) : []
    for (const { resource } of [...before, ...namesakes]) ownership.checkOrigin(tagOf(resource, TAG.origin))
    const privateKeys = await requirePrivateKeys(site, before)
    const visit = { region: ec2.region, account: site.account, world: site.world, origin, profile, endpoint }
    // One folder is one object, so that what could not be saved is not lost between regions.
    const state = sites.find((other) => other.state.path === site.state.path)?.state ?? site.state
    sites.push({ ...site, state, before, visit, privateKeys })
    if (readOnly) return
    state.noteVisit(visit)
    if (expiry) await tagAll(ec2, before, TAG.expires, expiry)
  }

  const memory: InstanceMemory = {
    hostKey: (id) => stateIn().hostKey(id),
    hostKeyFile: (id) => stateIn().hostKeyFile(id),
    pinHostKey: (id, key) => void (readOnly || stateIn().pinHostKey(id, key)),
    hasLogin: (id) => stateIn().host(id).reached === true,
    noteLogin(id, login) {
      const { firstKeyFile, login: earlier = login } = stateIn().host(id)
      if (!readOnly) stateIn().noteHost(id, { login, reached: true, firstKeyFile: firstKeyFile ?? earlier.keyFile })
    },
    bootMustSucceed: (instance) => declaredAs(tagOf(instance, 'Name'))?.hasUserData ?? false,
    noteBootTrouble: remark,
    launchKeyFile({ InstanceId = '', KeyName = '' }, region) {
      const { firstKeyFile, login } = stateIn().host(InstanceId)
      const candidates = [stateIn(region).keyFile(region, KeyName), firstKeyFile ?? login?.keyFile]
      return candidates.find((file) => file && isFile(file))
    },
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
  return {
    cloud: { ...cloud, connect },
    steps,
    failures,
    sites,
    foreseen,
    handedOver,
    warnings: () => [...remarks].map(([what, names]) => `${what}: ${firstFew([...names].sort(), 8)}.`),
    refusal: () => refusal,
  }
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
