// Which of a listener's actions a request gets.
import type { IncomingMessage } from 'node:http'
import type { Action, RuleCondition } from '@aws-sdk/client-elastic-load-balancing-v2'
import { contains } from '../ec2/cidr.ts'
import type { Listener } from '../elb/records.ts'

function fits(pattern: string, text: string, flags = 'i'): boolean {
  const source = pattern
    .replace(/[^\w*?]/g, '\\$&')
    .replaceAll('?', '.')
    .replace(/\*+/g, '.*')
  return new RegExp(`^${source}$`, flags).test(text)
}

export function partsOf({ url = '/', headers }: IncomingMessage) {
  const [, path = '', query = ''] = /^([^?]*)\??(.*)$/.exec(url) ?? []
  return { host: headers.host?.replace(/:\d+$/, '') ?? '', path, query }
}

function holds(condition: RuleCondition, request: IncomingMessage): boolean {
  const { host, path, query } = partsOf(request)
  const { Field, Values, HostHeaderConfig, PathPatternConfig, HttpHeaderConfig } = condition
  const anyFits = (patterns: string[] = [], text = '', flags?: string) =>
    patterns.some((each) => fits(each, text, flags))
  if (Field === 'host-header') return anyFits(HostHeaderConfig?.Values ?? Values, host)
  if (Field === 'path-pattern') return anyFits(PathPatternConfig?.Values ?? Values, path, '')
  if (Field === 'http-request-method') return anyFits(condition.HttpRequestMethodConfig?.Values, request.method, '')
  if (Field === 'http-header') {
    const given = request.headersDistinct[HttpHeaderConfig?.HttpHeaderName?.toLowerCase() ?? ''] ?? []
    return given.some((value) => anyFits(HttpHeaderConfig?.Values, value))
  }
  if (Field === 'source-ip') {
    return (condition.SourceIpConfig?.Values ?? []).some(
      (range) => !range.includes(':') && contains(range, '127.0.0.1/32'),
    )
  }
  return (condition.QueryStringConfig?.Values ?? []).some(({ Key = '*', Value = '' }) =>
    [...new URLSearchParams(query)].some(([key, value]) => fits(Key, key) && fits(Value, value)),
  )
}

export function actionFor({ rules, DefaultActions }: Listener, request: IncomingMessage): Action | undefined {
  const rule = rules
    .toSorted((one, other) => Number(one.Priority) - Number(other.Priority))
    .find(({ Conditions = [] }) => Conditions.every((each) => holds(each, request)))
  return (rule?.Actions ?? DefaultActions)?.toSorted((one, other) => (one.Order ?? 0) - (other.Order ?? 0))[0]
}

/** By chance, as their weights have it. */
export function groupArnOf(action: Action | undefined): string {
  const groups = action?.ForwardConfig?.TargetGroups ?? []
  let left = Math.random() * groups.reduce((sum, { Weight = 1 }) => sum + Weight, 0)
  for (const { TargetGroupArn = '', Weight = 1 } of groups) {
    left -= Weight
    if (left < 0) return TargetGroupArn
  }
  return ''
}
