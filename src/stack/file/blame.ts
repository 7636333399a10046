// One task launches all of a stack file's groups, so its failures are led back to the group and the setting at fault.
import type { Position } from '../../core/errors.ts'
import type { Event } from '../../core/events.ts'
import { toText } from '../../core/python/text.ts'
import type { DeclaredHost } from './evaluate.ts'
import { LAUNCH_TASK } from './expand.ts'

/** How EC2 and muster speak of each setting. */
const SUBJECTS = {
  image: /\bimage|\bAMI/i,
  type: /instance.?type|capacity/i,
  disk: /\bvolume/i,
  user_data: /user.?data/i,
  instance_profile: /instance.?profile|PassRole/i,
  subnet: /subnet/i,
  spot: /\bspot/i,
  tags: /\btags?\b/i,
}

export function blameTheFile(event: Event, stack: string, hosts: ReadonlyMap<string, DeclaredHost>): Event {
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

function placeOf({ group, values }: DeclaredHost, cause: string): Position | undefined {
  const written = Object.entries(SUBJECTS).filter(([name]) => group.positions.get(name))
  const isQuoted = (name: string) => {
    const value = values.get(name)
    return typeof value === 'string' && value.length > 3 && cause.includes(value)
  }
  const [name = ''] = written.find(([name]) => isQuoted(name)) ?? written.find(([, words]) => words.test(cause)) ?? []
  return group.positions.get(name) ?? group.at
}
