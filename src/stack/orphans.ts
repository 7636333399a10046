import { instances, isLive } from '../aws/ec2/instance.ts'
import { spotRequests } from '../aws/ec2/spot-request.ts'
import { volumes } from '../aws/ec2/volume.ts'
import { tagOf } from '../aws/tags.ts'
import { firstFew } from '../core/lists.ts'
import { type Step, TAG } from '../core/ownership.ts'
import type { Registry } from '../modules/registry.ts'
import type { Include, Task } from '../playbook/model.ts'
import { type Holding, isA, ofKind, rowOf, withoutParts } from './holdings.ts'

/** What each module can create, by the kinds' labels. */
const MAKES: Readonly<Record<string, readonly string[]>> = {
  ec2: ['instance', 'volume', 'spot request'],
  ec2_instance: ['instance', 'volume', 'spot request'],
  ec2_key: ['key pair'],
  ec2_security_group: ['security group'],
  ec2_vpc_net: ['VPC'],
  ec2_vpc_subnet: ['subnet'],
  ec2_vpc_igw: ['internet gateway'],
  ec2_vpc_route_table: ['route table'],
  ec2_vpc: ['VPC', 'subnet', 'internet gateway', 'route table'],
  ec2_eip: ['address'],
  ec2_vol: ['volume'],
}

/** A step that did not do its work, though the run went on. */
export interface Gap {
  /** None for one that could have been anything, such as an include. */
  readonly module: string | undefined
  /** As in "the task at site.yml:12 failed". */
  readonly what: string
}

/** The gaps that these steps left by not running. One that only removes things leaves none. */
export function gapsIn(skipped: readonly (Task | Include)[]): Gap[] {
  return skipped.flatMap((step) => {
    const action = step.kind === 'task' ? step.action : undefined
    const state = action?.args.get('state')
    if (state === 'absent' || state === 'terminated') return []
    const module = typeof action?.module === 'string' ? action.module : undefined
    return { module, what: `the ${step.kind} at ${step.at.file}:${step.at.line} did not do its work` }
  })
}

/** The gap that might have named the holding, had it run. */
function gapCovering(gaps: readonly Gap[], { kind }: Holding, registry: Registry): Gap | undefined {
  return gaps.find(
    ({ module }) => module === undefined || MAKES[registry.findModule(module)?.name ?? '']?.includes(kind.label),
  )
}

/** What the stack owns and no task of this run mentioned. */
function unmentioned(holdings: readonly Holding[], steps: readonly Step[]): Holding[] {
  const mentioned = new Set(steps.map(({ id }) => id))
  const dying = ofKind(instances, holdings).filter(({ resource }) => !isLive(resource))
  const accountedFor = (id = '') => mentioned.has(id) || dying.some((each) => each.id === id)
  return holdings.filter((each) => {
    if (accountedFor(each.id)) return false
    if (isA(spotRequests, each)) return !accountedFor(each.resource.InstanceId)
    if (!isA(volumes, each) || !tagOf(each.resource, TAG.launch)) return true
    return !each.resource.Attachments?.some(({ InstanceId }) => accountedFor(InstanceId))
  })
}

/** The orphans: what no task named, though every task that could have named it ran. */
export function findOrphans(
  holdings: readonly Holding[],
  steps: readonly Step[],
  whole: boolean,
  gaps: readonly Gap[],
  registry: Registry,
) {
  const unnamed = unmentioned(holdings, steps)
  const doubtful = unnamed.filter((holding) => !whole || gapCovering(gaps, holding, registry))
  const [first] = withoutParts(doubtful)
  const why =
    (first && whole && gapCovering(gaps, first, registry)?.what) || 'this run did not go through the whole file'
  const names = withoutParts(doubtful).map((holding) => rowOf(holding).name)
  const listed = firstFew(names, 5)
  return {
    orphans: unnamed.filter((holding) => !doubtful.includes(holding)),
    /** Why some that no task named are not counted as orphans. */
    doubt: first && `No task named ${listed}, but ${why}, so muster cannot tell whether the file still does.`,
  }
}
