// What it takes to give a load balancer the listeners and rules that a task describes.

import type {
  Action,
  CreateListenerInput,
  Listener,
  Rule,
  RuleCondition,
} from '@aws-sdk/client-elastic-load-balancing-v2'
import type { LoadBalancer } from '../../../aws/elb/load-balancer.ts'
import { listenersOf } from '../../../aws/elb/load-balancer.ts'
import type { Elb } from '../../../aws/elb/service.ts'
import { isInDoubt, refusedWith } from '../../../aws/runtime/errors.ts'
import { lookUntil } from '../../../aws/runtime/wait.ts'
import type { Aws } from '../aws-module.ts'
import type { Adjustment } from '../converge.ts'
import type { WrittenAction, WrittenListener } from './listener-params.ts'
import { requireTargetGroup } from './named.ts'

interface WantedRule {
  readonly Priority: number
  readonly Conditions: RuleCondition[]
  readonly Actions: Action[]
}

export interface WantedListener {
  readonly settings: Omit<CreateListenerInput, 'LoadBalancerArn'>
  readonly moreCertificates: readonly string[]
  readonly rules: readonly WantedRule[]
}

interface Purging {
  readonly listeners: boolean
  readonly rules: boolean
}

/** With each target group's ARN in place of its name. */
export function resolveListeners(aws: Aws, written: readonly WrittenListener[]): Promise<WantedListener[]> {
  async function withArn<T extends Pick<WrittenAction, 'TargetGroupName' | 'TargetGroupArn'>>({
    TargetGroupName,
    ...rest
  }: T) {
    const named = TargetGroupName === undefined ? undefined : await requireTargetGroup(aws, TargetGroupName)
    return { ...rest, TargetGroupArn: named?.TargetGroupArn ?? rest.TargetGroupArn }
  }
  const actions = (all: readonly WrittenAction[]): Promise<Action[]> =>
    Promise.all(
      all.map(async ({ ForwardConfig: forward, ...action }) => ({
        ...(await withArn(action)),
        ForwardConfig: forward && { ...forward, TargetGroups: await Promise.all(forward.TargetGroups.map(withArn)) },
      })),
    )
  return Promise.all(
    written.map(async ({ Rules = [], Certificates: [first, ...more] = [], AlpnPolicy, ...listener }) => ({
      settings: {
        ...listener,
        Certificates: first && [first],
        AlpnPolicy: AlpnPolicy === undefined ? undefined : [AlpnPolicy],
        DefaultActions: await actions(listener.DefaultActions),
      },
      moreCertificates: more.map(({ CertificateArn }) => CertificateArn),
      rules: await Promise.all(Rules.map(async (rule) => ({ ...rule, Actions: await actions(rule.Actions) }))),
    })),
  )
}

/** AWS never shows these. */
const WRITE_ONLY = ['ClientSecret', 'UseExistingClientSecret']

/** Whether what was found has all that is wanted. AWS adds defaults, and gives lists in an order of its own. */
function covers(found: unknown, wanted: unknown): boolean {
  if (wanted === undefined) return true
  if (Array.isArray(wanted)) {
    const isIn = (all: unknown[]) => wanted.every((item) => all.some((each) => covers(each, item)))
    return Array.isArray(found) && found.length === wanted.length && isIn(found)
  }
  if (typeof wanted !== 'object' || wanted === null) return String(found) === String(wanted)
  const fields = (found ?? {}) as Record<string, unknown>
  return Object.entries(wanted).every(([key, value]) => WRITE_ONLY.includes(key) || covers(fields[key], value))
}

function describeActions(actions: readonly Action[] = []): string {
  const { Type, TargetGroupArn, ForwardConfig } = actions.at(-1) ?? {}
  const arns = TargetGroupArn
    ? [TargetGroupArn]
    : (ForwardConfig?.TargetGroups ?? []).map((each) => each.TargetGroupArn)
  const names = arns.map((arn = '') => arn.split('/')[1] ?? arn)
  return Type === 'forward' ? `forward to ${names.join(', ')}` : `${Type}`
}

export function describeListener({
  Protocol,
  Port,
  DefaultActions,
  Certificates,
}: WantedListener['settings'] | Listener) {
  const certificate = Certificates?.[0]?.CertificateArn?.split('/').at(-1)
  return `${Protocol} ${Port}${certificate ? ` with the certificate ${certificate}` : ''}: ${describeActions(DefaultActions)}`
}

export const rulesOf = (elb: Elb, { ListenerArn }: Listener): Promise<Rule[]> =>
  elb.list('DescribeRules', { ListenerArn }, (page) => page.Rules)

/** A listener that forwards comes before one that redirects to it, and removals come last. */
export async function listenerAdjustments(
  elb: Elb,
  balancer: LoadBalancer,
  wanted: readonly WantedListener[],
  purging: Purging,
): Promise<Adjustment[]> {
  const found = await listenersOf(elb, balancer)
  const adjustments: Adjustment[] = []
  const redirects = ({ settings }: WantedListener) => Number(describeActions(settings.DefaultActions) === 'redirect')
  for (const each of wanted.toSorted((a, b) => redirects(a) - redirects(b))) {
    const { settings } = each
    const listener = found.find(({ Port }) => Port === settings.Port)
    if (!listener) {
      adjustments.push({
        what: `listen on ${describeListener(settings)}`,
        apply: () => addListener(elb, balancer, each),
      })
      continue
    }
    if (!covers(listener, settings)) {
      adjustments.push({
        what: `${describeListener(listener)} -> ${describeListener(settings)}`,
        purges: true,
        apply: () => elb.call('ModifyListener', { ...settings, ListenerArn: listener.ListenerArn }),
      })
    }
    adjustments.push(...(await partAdjustments(elb, balancer, listener, each, purging.rules)))
  }
  const stale = found.filter(({ Port }) => purging.listeners && !wanted.some(({ settings }) => settings.Port === Port))
  const removals = stale.map(({ Port, ListenerArn }) => ({
    what: `stop listening on port ${Port}`,
    purges: true,
    apply: () => elb.call('DeleteListener', { ListenerArn }),
  }))
  return [...adjustments, ...removals]
}

/** After a lost reply, a listing tells whether the call was carried out. */
async function createOrFind<T>(elb: Elb, send: () => Promise<T | undefined>, find: () => Promise<T | undefined>) {
  return send().catch(async (error) => {
    if (!isInDoubt(error) && !refusedWith(error, 'DuplicateListener', 'PriorityInUse')) throw error
    const found = await lookUntil(elb, elb.lagMs, find)
    if (found === undefined && !isInDoubt(error)) throw error
    return found ?? send()
  })
}

async function addListener(elb: Elb, balancer: LoadBalancer, wanted: WantedListener): Promise<void> {
  const input = { ...wanted.settings, LoadBalancerArn: balancer.LoadBalancerArn }
  const listener = await createOrFind(
    elb,
    async () => (await elb.call('CreateListener', input)).Listeners?.[0],
    async () => (await listenersOf(elb, balancer)).find(({ Port }) => Port === input.Port),
  )
  if (!listener || wanted.rules.length + wanted.moreCertificates.length === 0) return
  for (const { apply } of await partAdjustments(elb, balancer, listener, wanted, false)) await apply()
}

async function partAdjustments(
  elb: Elb,
  { Type }: LoadBalancer,
  listener: Listener,
  wanted: WantedListener,
  purgesRules: boolean,
) {
  return [
    ...(wanted.settings.Certificates ? await certificateAdjustments(elb, listener, wanted.moreCertificates) : []),
    ...(Type === 'application' ? await ruleAdjustments(elb, listener, wanted.rules, purgesRules) : []),
  ]
}

/** A task that names only the default certificate leaves the others alone. */
async function certificateAdjustments(elb: Elb, { ListenerArn, Port }: Listener, wanted: readonly string[]) {
  if (wanted.length === 0) return []
  const listed = await elb.list('DescribeListenerCertificates', { ListenerArn }, (page) => page.Certificates)
  const found = listed.flatMap(({ IsDefault, CertificateArn = '' }) => (IsDefault ? [] : CertificateArn))
  const input = (CertificateArn: string) => ({ ListenerArn, Certificates: [{ CertificateArn }] })
  return [
    ...wanted
      .filter((arn) => !found.includes(arn))
      .map((arn) => ({
        what: `port ${Port}: add ${arn}`,
        apply: () => elb.call('AddListenerCertificates', input(arn)),
      })),
    ...found
      .filter((arn) => !wanted.includes(arn))
      .map((arn) => ({
        what: `port ${Port}: remove ${arn}`,
        purges: true,
        apply: () => elb.call('RemoveListenerCertificates', input(arn)),
      })),
  ]
}

async function ruleAdjustments(elb: Elb, listener: Listener, wanted: readonly WantedRule[], purges: boolean) {
  const { ListenerArn, Port } = listener
  const found = (await rulesOf(elb, listener)).filter(({ IsDefault }) => !IsDefault)
  const changes = wanted.flatMap((rule): Adjustment[] => {
    const { Priority, Conditions, Actions } = rule
    const hasPriority = (each: Rule) => Number(each.Priority) === Priority
    const present = found.find(hasPriority)
    const what = `port ${Port}, rule ${Priority}: ${describeActions(Actions)}`
    if (present) {
      const apply = () => elb.call('ModifyRule', { RuleArn: present.RuleArn, Conditions, Actions })
      return covers(present, rule) ? [] : [{ what, purges: true, apply }]
    }
    const send = async () => (await elb.call('CreateRule', { ...rule, ListenerArn })).Rules?.[0]
    return [
      { what, apply: () => createOrFind(elb, send, async () => (await rulesOf(elb, listener)).find(hasPriority)) },
    ]
  })
  const removals = found
    .filter(({ Priority }) => purges && !wanted.some((rule) => rule.Priority === Number(Priority)))
    .map(({ Priority, RuleArn }) => ({
      what: `port ${Port}: remove rule ${Priority}`,
      purges: true,
      apply: () => elb.call('DeleteRule', { RuleArn }),
    }))
  return [...changes, ...removals]
}
