import type { Instance } from '@aws-sdk/client-ec2'
import type { Position } from '../core/errors.ts'
import type { Step } from '../core/ownership.ts'
import type { Ec2 } from './ec2/service.ts'
import type { ResourceKind } from './resource-kind.ts'
import type { Rolling } from './rolling.ts'
import type { Access } from './runtime/access.ts'
import type { AwsSession } from './runtime/session.ts'
import type { Tagged, Tags } from './tags.ts'

/** The stack that a run works for, as the modules see it. `muster run` has none. */
export interface Ownership {
  readonly stack: string
  /** The region that a global service's resources belong to, where their task names none. */
  homeRegion(): string | undefined
  /** The `region` of a stack file, which is its lookups' too. */
  readonly fileRegion: string | undefined
  /** What says whose a new resource is, beside its slot. */
  tagsFor(kind: ResourceKind, region: string): Tags
  /** Call it before a resource is made or kept, so that a later command on any machine looks for its kind. */
  recordKind(kind: ResourceKind, region: string, isGenerated?: boolean): Promise<void>
  /** Whatever the stack owns and no step mentions is an orphan. */
  note(step: Step): void
  /** A task that failed may not have mentioned all that it stands for, even if the playbook calls that a success. */
  noteFailure(module: string, at: Position): void
  /** Throws if a resource with this origin shows that the stack's derived name stands for something else. */
  checkOrigin(origin: string | undefined): void
  readonly roll: Rolling
  /** Has the summary say this of an instance. */
  remark(what: string, name: string): void
  /** The moment, by `performance.now()`, from which a listing shows all that a run before this one launched. */
  listedBy(region: string): number
  /** The ids of what the stack owns and the tasks so far have named, instances aside. After a `down` they are others. */
  namedSoFar(region: string): string[]
  /** The zone of a volume that an instance in this slot had, and that the next one will be given. */
  zoneOf(slot: string, region: string): string | undefined
  /** Writes, beside the run, the tags that a batched launch could not give. */
  readonly naming: { begin(ec2: Ec2, instance: Instance): void; finished(): Promise<unknown> }
  /** Those of the stack's instances that `--limit` lets the run act on. It tells the user of the others. */
  withinLimit(instances: readonly Instance[], verb: string): Instance[]
  /** Drains the instances from their load balancers, and then does what takes them down. If that fails, they go back in. */
  outOfService<T>(session: AwsSession, instances: readonly Instance[], work: () => Promise<T>): Promise<T>
  /** Lists what a task is about to remove because the file says so. */
  announceRemoval(steps: readonly Step[]): void
  /** Whether the roll has terminated the instance, or under `plan`, whether an earlier task would have removed the resource. */
  hasEnded(id: string): boolean
  /** Under `plan`, a resource as the run would leave it. */
  foresee<T extends Tagged>(kind: ResourceKind<T>, resource: T): void
  /** The tags that name the host of the instance with this Name, where that is known before the launch. */
  hostTags(name: string): ReadonlyMap<string, string>
  /** Records a task that Ansible is about to run, since the stack cannot see what it makes. `access` is an AWS task's. */
  noteHandOver(task: string, access: Access | undefined): Promise<void>
  /** The private keys that the stack generated, by the key pair's name. */
  readonly keys: {
    read(region: string, name: string): string | undefined
    /** Keeps the first key that is offered, and returns the one that it kept. */
    save(region: string, name: string, privateKey: string): string
    forget(region: string, name: string): void
    path(region: string, name: string): string
  }
}
