// Asks targets for their health, with their group's settings but sooner, so that a rehearsal need not wait.
import { once } from 'node:events'
import { request } from 'node:http'
import type { TargetHealth } from '@aws-sdk/client-elastic-load-balancing-v2'
import { withDeadline } from '../../core/abort.ts'
import { codeOf } from '../../core/errors.ts'
import type { Target, TargetGroup } from '../elb/records.ts'
import { healthOf } from '../elb/targets.ts'
import { connectToTarget, type Front, speaking } from './targets.ts'

const BETWEEN_CHECKS_MS = 1000

/** `against` counts the checks in a row that disagree with the target's state. */
const progress = new WeakMap<Target, { dueAt: number; against: number }>()

/** Starts the checks that are due. */
export function checkTargets(front: Front, group: TargetGroup): void {
  for (const target of group.targets) {
    const own = progress.get(target) ?? { dueAt: 0, against: 0 }
    if (performance.now() < own.dueAt || /^(unused|draining)$/.test(healthOf(front.region, group, target).State ?? ''))
      continue
    progress.set(target, Object.assign(own, { dueAt: Number.POSITIVE_INFINITY }))
    void check(front, group, target).then((found) => {
      const isNew = !target.checked
      const needed =
        found.State === 'healthy' ? (isNew ? 1 : group.HealthyThresholdCount) : group.UnhealthyThresholdCount
      own.against = found.State === target.checked?.State ? 0 : own.against + 1
      if (own.against === 0 || own.against >= (needed ?? 1)) [target.checked, own.against] = [found, 0]
      own.dueAt = performance.now() + BETWEEN_CHECKS_MS
    })
  }
}

function isAmong(status: number, codes = '200'): boolean {
  const ranges = codes.split(',').map((range) => range.split('-').map(Number))
  return ranges.some(([first = 0, last = first]) => first <= status && status <= last)
}

async function check(front: Front, group: TargetGroup, target: Target): Promise<TargetHealth> {
  if (group.TargetType === 'lambda') return { State: 'unavailable', Reason: 'Target.HealthCheckDisabled' }
  const { HealthCheckPort, HealthCheckProtocol, HealthCheckPath: path, HealthCheckTimeoutSeconds: seconds = 5 } = group
  const port = HealthCheckPort === 'traffic-port' ? target.Port : Number(HealthCheckPort)
  const expired = () => Object.assign(new Error(`no answer in ${seconds} s`), { code: 'ETIMEDOUT' })

  async function ask(signal: AbortSignal): Promise<TargetHealth> {
    const far = speaking(HealthCheckProtocol, await connectToTarget(front, group, target, port)).on('error', () => {})
    try {
      if (HealthCheckProtocol === 'TCP') return { State: 'healthy' }
      const headers = { 'user-agent': 'ELB-HealthChecker/2.0' }
      const [answer] = await once(request({ path, headers, signal, createConnection: () => far }).end(), 'response')
      await answer.toArray()
      if (isAmong(answer.statusCode, group.Matcher?.HttpCode)) return { State: 'healthy' }
      return {
        State: 'unhealthy',
        Reason: 'Target.ResponseCodeMismatch',
        Description: `${path} gave status ${answer.statusCode}`,
      }
    } finally {
      far.destroy()
    }
  }

  return withDeadline({ seconds, signal: new AbortController().signal, expired }, ask).catch((error) => ({
    State: 'unhealthy',
    Reason: codeOf(error) === 'ETIMEDOUT' ? 'Target.Timeout' : 'Target.FailedHealthChecks',
    Description: error.message,
  }))
}
