import { randomBytes } from 'node:crypto'
import type { ResourceType } from '@aws-sdk/client-ec2'
import { ApiError } from '../api/api-error.ts'
import { given } from './errors.ts'
import type { Resource } from './records.ts'
import type { World } from './world.ts'

export const newId = (prefix: string) => `${prefix}-0${randomBytes(8).toString('hex')}`

export interface Kind {
  readonly type: ResourceType
  readonly prefix: string
  /** What stands before `NotFound` and `Malformed` in error codes. */
  readonly errorStem: string
}

/** The resources of one kind in one region. Callers see a new one late under lag; the sandbox's own rules never do. */
export class Table<T extends Resource> {
  readonly kind: Kind
  readonly #world: World
  readonly #rows = new Map<string, T>()
  readonly #createdAt = new Map<string, number>()
  readonly #everMade = new Set<string>()
  readonly #listings = new Map<string, number>()

  constructor(world: World, kind: Kind) {
    this.#world = world
    this.kind = kind
  }

  add(make: (id: string) => T): T {
    const resource = make(newId(this.kind.prefix))
    this.#rows.set(resource.id, resource)
    this.#everMade.add(resource.id)
    this.#createdAt.set(resource.id, this.#world.clock.now())
    return resource
  }

  /** Under an id that the caller chose, as if it had long been there. */
  pretend(resource: T): void {
    this.#rows.set(resource.id, resource)
    this.#everMade.add(resource.id)
  }

  /** Makes all that is here old enough for every call to know it. */
  settle(): void {
    this.#createdAt.clear()
  }

  remove({ id }: Resource): void {
    this.#rows.delete(id)
    this.#createdAt.delete(id)
  }

  /** Even if it is gone. Any other id may be taken on trust, as a rehearsal pretends that the account has it. */
  hasMade(id: string): boolean {
    return this.#everMade.has(id)
  }

  all(): T[] {
    return [...this.#rows.values()]
  }

  peek(id: string | undefined): T | undefined {
    return id === undefined ? undefined : this.#rows.get(id)
  }

  visible(): T[] {
    return this.all().filter((resource) => this.#isVisible(resource) && !this.#dropsOut(resource))
  }

  /** The resource that a request names. */
  get(wanted: string | undefined): T {
    const { type, prefix, errorStem } = this.kind
    const id = given(wanted, `${type} id`)
    const resource = this.#rows.get(id)
    if (resource && this.#isVisible(resource)) return resource
    if (!id.startsWith(`${prefix}-`)) throw new ApiError(`${errorStem}Malformed`, `Invalid id: "${id}"`)
    throw new ApiError(`${errorStem}NotFound`, `The ${type} ID '${id}' does not exist`)
  }

  /** One bad id fails them all. */
  getAll(ids: readonly string[] = []): T[] {
    return [...new Set(ids)].map((id) => this.get(id))
  }

  /** What a describe call starts from: those named, or else all. */
  select(ids: readonly string[] | undefined): T[] {
    return ids?.length ? this.getAll(ids) : this.visible()
  }

  #ageOf({ id }: T): number {
    return this.#world.clock.now() - (this.#createdAt.get(id) ?? Number.NEGATIVE_INFINITY)
  }

  #isVisible(resource: T): boolean {
    const { faults, callNumber } = this.#world
    const age = this.#ageOf(resource)
    if (this.kind.type !== 'instance') return age >= (faults.resourceLag ?? 0)
    return age >= (faults.lag ?? 0) + (callNumber % 2 ? (faults.flicker ?? 0) : 0)
  }

  #dropsOut(resource: T): boolean {
    const { resourceLag = 0, resourceFlicker } = this.#world.faults
    if (!resourceFlicker || this.kind.type === 'instance' || this.#ageOf(resource) >= resourceLag + resourceFlicker)
      return false
    const listings = (this.#listings.get(resource.id) ?? 0) + 1
    this.#listings.set(resource.id, listings)
    return listings % 3 !== 1
  }
}
