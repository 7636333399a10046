import type { Instance } from '@aws-sdk/client-ec2'
import { type Cloud, createCloud } from '../../aws/cloud.ts'
import { instanceName, instances } from '../../aws/ec2/instance.ts'
import { ec2Service } from '../../aws/ec2/service.ts'
import type { Registration } from '../../aws/elb/targets.ts'
import type { Ownership } from '../../aws/ownership.ts'
import type { ResourceKind } from '../../aws/resource-kind.ts'
import type { Access } from '../../aws/runtime/access.ts'
import type { AwsSession } from '../../aws/runtime/session.ts'
import { type Tagged, type Tags, tagOf } from '../../aws/tags.ts'
import { MusterError, type Position } from '../../core/errors.ts'
import { firstFew } from '../../core/lists.ts'
import { type Step, TAG } from '../../core/ownership.ts'
import type { CallerKey } from '../caller-key.ts'
import type { CommandContext } from '../context.ts'
import { hostTagsOf } from '../fleet/host-tags.ts'
import { withinLimit } from '../fleet/limit.ts'
import type { Narrowing } from '../fleet/narrowing.ts'
import { isRecreated, requireRecreated } from '../fleet/recreate.ts'
import { inNaturalOrder } from '../fleet/view.ts'
import { recordHandedOver } from '../handed-over.ts'
import { generatedOnly, isAlwaysListed } from '../kinds.ts'
import { surveyFirstKinds, surveyOwned } from '../listing.ts'
import type { StackName } from '../name.ts'
import { refuseOtherOrigin } from '../origin.ts'
import { asOwned, instancesIn, type OwnedResource } from '../owned.ts'
import type { Prices } from '../prices.ts'
import { regionOf } from '../regions.ts'
import { Batch } from '../roll/batch.ts'
import type { Roll } from '../roll/roll.ts'
import { requirePrivateKeys } from '../state/private-keys.ts'
import type { StateFolder } from '../state/state-folder.ts'
import { tagAll } from '../tagging.ts'
import { drain, registrationsIn, restore } from '../traffic.ts'
import { kindsTag, recordKinds } from '../used-kinds.ts'
import { type EnteredRegion, ownedAtEntry, ownedUnderOtherOrigins, volumeZonesIn } from './entered-region.ts'
import { memoryOf } from './instance-memory.ts'
import { createNaming } from './naming.ts'
import type { SkippedTask } from './orphans.ts'
import { resourceOf } from './steps.ts'

export interface StackRunOptions extends CommandContext {
  readonly stack: StackName
  readonly origin: string
  /** `null` lifts it. */
  readonly expiry: string | null | undefined
  /** For `plan`: nothing changes, in AWS or on disk. */
  readonly readOnly: boolean
  readonly roll: Roll
  /** Each remark for the summary, with the names of those that it is about. A roll's runs share them. */
  readonly remarks: Map<string, Set<string>>
  /** The first that the file names. */
  readonly namedRegion: string | undefined
  readonly narrowing: Narrowing
  readonly callerKey: CallerKey
  readonly prices: Prices
}

/** One run of the file under `up` or `plan`, and all that it has learnt. Its modules see it as their `Ownership`. */
export class StackRun implements Ownership {
  readonly stack: string
  readonly readOnly: boolean
  readonly cloud: Cloud
  readonly roll: Batch
  readonly prices: Prices
  readonly naming: ReturnType<typeof createNaming>
  readonly steps: Step[] = []
  readonly failures: SkippedTask[] = []
  readonly sites: EnteredRegion[] = []
  /** Under `plan`, what would be new or different, by id. */
  readonly foreseen = new Map<string, OwnedResource>()
  /** The tasks that this run handed to Ansible. */
  readonly handedOver = new Set<string>()
  /** The instances whose host keys this run pinned, each with whether its tag has been written. */
  readonly newPins = new Map<string, Promise<boolean>>()
  /** The places in target groups that this run took instances out of. */
  readonly vacated: Registration[] = []
  /** It is complete once the plays are about to start. */
  narrowing: Narrowing
  fileRegion: string | undefined
  /** Why the run may not go on, whatever the playbook does about a failed task: no way to AWS, or another's stack. */
  refusal: MusterError | undefined

  readonly #options: StackRunOptions
  /** Unlike the cloud's own, its failure is no refusal. */
  readonly #connect: Cloud['connect']
  readonly #kindRecords = new Map<string, Promise<void>>()

  constructor(options: StackRunOptions) {
    const { emit, signal, prompter, readOnly, sandbox } = options
    this.#options = options
    this.stack = options.stack.name
    this.readOnly = readOnly
    this.prices = options.prices
    this.narrowing = options.narrowing
    this.roll = new Batch(options.roll, (instance) =>
      this.#refusing(() => isRecreated(instance, this.narrowing, this.sites)),
    )
    this.naming = createNaming(this, signal)
    const cloud = createCloud({
      ...{ emit, signal, prompter, readOnly },
      ownership: this,
      memory: memoryOf(this),
      sandboxEndpoint: sandbox?.endpoint,
      admit: (session, access) => this.#enter(session, access),
    })
    this.cloud = { ...cloud, connect: (...given) => cloud.connect(...given).catch((error) => this.#refuse(error)) }
    this.#connect = cloud.connect
  }

  homeRegion(): string | undefined {
    return this.sites[0]?.session.region ?? this.#options.namedRegion
  }

  tagsFor({ service }: ResourceKind, region: string): Tags {
    const { origin, expiry } = this.#options
    const tags = new Map<string, string>([
      [TAG.stack, this.stack],
      [TAG.origin, origin],
    ])
    const { usedKinds } = this.#siteIn(region)
    if (expiry) tags.set(TAG.expires, expiry)
    if (service.scope === 'global') tags.set(TAG.region, region)
    if (service === ec2Service && usedKinds.size > 0) tags.set(TAG.kinds, kindsTag(usedKinds))
    return tags
  }

  async recordKind(kind: ResourceKind, region: string, isGenerated = false): Promise<void> {
    const site = this.#siteIn(region)
    const word = isGenerated && !site.usedKinds.has(kind.id) ? generatedOnly(kind) : kind.id
    const key = `${site.state.path} ${word}`
    if (isAlwaysListed(kind) || (site.usedKinds.has(word) && !this.#kindRecords.has(key))) return
    const recording = this.#kindRecords.get(key) ?? this.#recordKind(kind, word, site)
    this.#kindRecords.set(key, recording)
    await recording
  }

  async #recordKind(kind: ResourceKind, word: string, { session, usedKinds }: EnteredRegion): Promise<void> {
    // Credentials that may not list the kind must not make what `down` could not find.
    await kind.listOwned(session, this.stack, word !== kind.id)
    usedKinds.add(word)
    for (const site of this.readOnly ? [] : this.sites)
      await recordKinds(site, await surveyFirstKinds(site, this.stack))
  }

  note(step: Step): void {
    this.steps.push(step)
    const endsNow = step.action === 'remove' || (step.action === 'replace' && step.downtime !== undefined)
    if (this.readOnly && endsNow) this.#options.roll.ended.add(step.id)
  }

  noteFailure(module: string, at: Position): void {
    this.failures.push({ module, what: `the task at ${at.file}:${at.line} failed` })
  }

  checkOrigin(found: string | undefined): void {
    const { stack, origin } = this.#options
    if (stack.derived) this.#refusing(() => refuseOtherOrigin(stack.name, origin, found))
  }

  withinLimit(wanted: readonly Instance[], verb: string): Instance[] {
    const leave = (why: string, instance: Instance) => this.remark(why, instanceName(instance))
    return this.#refusing(() => withinLimit(wanted, verb, this.narrowing, this.sites, leave))
  }

  async outOfService<T>(session: AwsSession, some: readonly Instance[], work: () => Promise<T>): Promise<T> {
    const registrations = await registrationsIn({ ...this.#siteIn(session.region), session }, some)
    this.vacated.push(...registrations)
    try {
      await drain(session, registrations, this.#options.emit)
      return await work()
    } catch (error) {
      await restore(session, registrations)
      throw error
    }
  }

  announceRemoval(steps: readonly Step[]): void {
    this.#options.emit({ type: 'removing', stack: this.stack, resources: steps.map(resourceOf) })
  }

  hasEnded(id: string): boolean {
    return this.#options.roll.ended.has(id)
  }

  listedBy(region: string): number {
    return this.#siteIn(region).listedBy
  }

  namedSoFar(region: string): string[] {
    const own = this.steps.filter((step) => step.region === region && /^(create|keep|change)$/.test(step.action))
    return [...new Set(own.filter(({ kind }) => kind !== instances.label).map(({ id }) => id))].sort()
  }

  zoneOf(slot: string, region: string): string | undefined {
    return this.#siteIn(region).volumeZones.get(slot)
  }

  foresee<T extends Tagged>(kind: ResourceKind<T>, resource: T): void {
    this.foreseen.set(kind.idOf(resource), asOwned(kind, resource, ''))
  }

  hostTags(name: string): ReadonlyMap<string, string> {
    const host = this.declaredAs(name)
    return host ? hostTagsOf(host).tags : new Map()
  }

  async noteHandOver(task: string, access: Access | undefined): Promise<void> {
    if (this.handedOver.has(task)) return
    this.handedOver.add(task)
    // Ansible has ways to AWS that muster lacks, so only another's stack is a reason to stop.
    if (access) await this.#connect(ec2Service, access).catch((error) => error === this.refusal && this.#refuse(error))
    for (const site of this.sites) {
      await recordHandedOver({ ...site, owned: await surveyOwned(site, this.stack) }, [task], this.#options.emit)
    }
  }

  readonly keys: Ownership['keys'] = {
    read: (region, name) => this.stateIn(region).privateKey(region, name),
    save: (region, name, key) => {
      const kept = this.stateIn(region).savePrivateKey(region, name, key)
      this.#siteIn(region).privateKeys.set(name, kept)
      return kept
    },
    forget: (region, name) => this.stateIn(region).forgetPrivateKey(region, name),
    path: (region, name) => this.stateIn(region).keyFile(region, name),
  }

  stateIn(region?: string): StateFolder {
    return this.#siteIn(region).state
  }

  /** The stack file's host that has this Name. */
  declaredAs(name = '') {
    return this.narrowing.declared?.get(name)
  }

  remark(what: string, name: string): void {
    const { remarks } = this.#options
    remarks.set(what, (remarks.get(what) ?? new Set<string>()).add(name))
  }

  /** What the summary must say, or say again. */
  warnings(): string[] {
    return [...this.#options.remarks].map(
      ([what, names]) => `${what}: ${firstFew([...names].sort(inNaturalOrder), 8)}.`,
    )
  }

  async #enter(session: AwsSession, { profile, endpoint }: Access): Promise<void> {
    const { stack, origin, expiry } = this.#options
    const enteredAt = performance.now()
    const found = await regionOf(session, stack.name, this.#options)
    const before = await ownedAtEntry(found, stack.name, this.#options.emit)
    const namesakes = stack.derived ? await ownedUnderOtherOrigins(stack.name, origin, found, this.#options) : []
    for (const { resource } of [...before, ...namesakes]) this.checkOrigin(tagOf(resource, TAG.origin))
    const privateKeys = await requirePrivateKeys(found, before, this.#options)
    const { account, endpointKey } = found
    const visit = { region: session.region, account, endpointKey, origin, profile, endpoint }
    // An account's regions share these, so that what could not be saved is not lost between them.
    const { state, usedKinds } = this.sites.find((other) => other.state.path === found.state.path) ?? found
    for (const id of found.usedKinds) usedKinds.add(id)
    const visited = state.visits().map(({ region }) => region)
    const hasRunBefore = before.length > 0 || visited.includes(session.region)
    const listedBy = hasRunBefore ? enteredAt + session.lagMs : 0
    this.sites.push({
      ...found,
      state,
      usedKinds,
      before,
      visit,
      privateKeys,
      listedBy,
      volumeZones: volumeZonesIn(before),
    })
    this.roll.enter(instancesIn(before))
    // Where the stack is known to have no other region, a mistyped pattern need not wait for the run's end.
    const isWholeStack = visited.length > 0 && visited.every((region) => region === session.region)
    if (isWholeStack && this.#options.roll.runs === 1) requireRecreated(this.narrowing, this.sites)
    if (this.readOnly) return
    state.noteVisit(visit)
    if (expiry !== undefined) await tagAll(session, before, TAG.expires, expiry)
  }

  #siteIn(region?: string): EnteredRegion {
    const site = this.sites.find(({ session }) => session.region === region) ?? this.sites[0]
    if (!site) throw new Error('The stack has no state before its first call to AWS')
    return site
  }

  #refuse(error: unknown): never {
    if (error instanceof MusterError) this.refusal ??= error
    throw error
  }

  #refusing<T>(work: () => T): T {
    try {
      return work()
    } catch (error) {
      this.#refuse(error)
    }
  }
}
