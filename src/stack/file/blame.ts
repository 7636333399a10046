// One task launches all of a stack file's groups, so its failures are led back to the group and the setting at fault.
import type { Position } from '../../core/errors.ts'
import type { Event } from '../../core/events.ts'
import { DOOMED_LAUNCH } from '../../modules/aws/ec2/instances/launch/launch-obstacle.ts'
import { toText } from '../../python/text.ts'
import type { DeclaredHost } from './evaluate.ts'
import { LAUNCH_TASK } from './expand.ts'

/** How EC2 and muster speak of each setting. */
const SUBJECTS = {
  image: /\bimage|\bAMI/i,
  type: /instance.?type|capacity/i,
  disk: /\bvolume/i,
  user_data: /user.?data/i,
  instance_profile: /instance.?profile|PassRole/i,
  role: /instance.?profile|PassRole/i,
  security_groups: /security group/i,
  subnet: /subnet/i,
  zones: /\bzone|default subnet/i,
  protect: /protected/,
  spot: /\bspot/i,
  tags: /\btags?\b/i,
}

export function blameTheFile(event: Event, stack: string, hosts: ReadonlyMap<string, DeclaredHost>): Event {
  if (event.type === 'problem' && event.problem.message.startsWith(DOOMED_LAUNCH)) {
    const { problem } = event
    const places = [...hosts.values()].map((host) => host.group.positions.get(quotedIn(problem.message, host) ?? ''))
    return { ...event, problem: { ...problem, at: places.find(Boolean) ?? problem.at } }
  }
  if (event.type !== 'item-finished' || event.outcome !== 'failed' || event.task.name !== LAUNCH_TASK) return event
  const host = hosts.get(`${stack}-${toText(event.label)}`)
  const { problem, result, task } = event
  // A template's own error already has its place.
  if (!host || (problem?.at && problem.at.line !== task.at.line) || result.has('censored')) return event
  const message = toText(result.get('msg') ?? '')
  const error = result.get('error')
  const at = placeOf(host, error instanceof Map ? toText(error.get('message') ?? '') : message)
  return { ...event, problem: { severity: 'error', message, ...problem, at } }
}

const writtenBy = ({ group }: DeclaredHost) => Object.entries(SUBJECTS).filter(([name]) => group.positions.get(name))

/** The setting whose value the message repeats. */
function quotedIn(message: string, host: DeclaredHost): string | undefined {
  const words = new Set<unknown>(message.match(/[^\s'",()]+/g))
  return writtenBy(host).find(([name]) => [host.values.get(name)].flat().some((value) => words.has(value)))?.[0]
}

function placeOf(host: DeclaredHost, cause: string): Position | undefined {
  const name = quotedIn(cause, host) ?? writtenBy(host).find(([, subject]) => subject.test(cause))?.[0]
  return host.group.positions.get(name ?? '') ?? host.group.at
}
