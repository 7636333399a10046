// What Compose prints, read as results.
import type { Fields } from '../../../core/value.ts'
import { rowsOf } from '../shared/program-output.ts'

export type Action = { readonly what: string; readonly id: string; readonly status: string }

const WORK = 'Creating|Recreate|Recreating|Starting|Restarting|Stopping|Killing|Removing|Pulling|Building'
const EVENT = new RegExp(
  `^(?:DRY-RUN MODE -)? *(?:(Container|Network|Volume|Image|Service) +)?"?([^\\s"]+)"? +(${WORK})$`,
)

/** The work that Compose began, from its plain progress lines. It also announces removing what is not there. */
export function actionsIn(progress: string): Action[] {
  const rows = rowsOf(progress).map((row) => row.trim())
  return rows.flatMap((row) => {
    const [, what = 'service', id, status] = EVENT.exec(row) ?? []
    if (id === undefined || status === undefined) return []
    const wasMissing = rows.some((other) => other.includes(` ${id} `) && /No resource found to remove/.test(other))
    return wasMissing ? [] : [{ what: what.toLowerCase(), id, status }]
  })
}

/** A pull or a build changes something only if it brings another image, which then recreates a container. */
export const isChange = ({ status }: Action, countsBuilds: boolean): boolean =>
  status !== 'Pulling' && (status !== 'Building' || countsBuilds)

/** By its version, Compose prints a list, a dictionary of items, or an item a line. */
export function itemsIn(json: string, key: string): Fields[] {
  return rowsOf(json).flatMap((row): Fields[] => {
    const parsed = JSON.parse(row) ?? []
    return Array.isArray(parsed) ? parsed : key in parsed ? [parsed] : Object.values(parsed)
  })
}

/** `ps` joins some lists into text. */
export function containersIn(json: string): Fields[] {
  const split = (joined: unknown) => (typeof joined === 'string' ? joined.split(',') : [])
  const pair = (label: string) => [label.split('=', 1)[0], label.replace(/^[^=]*=?/, '')]
  return itemsIn(json, 'ID').map((each) => ({
    ...each,
    Labels: Object.fromEntries(split(each.Labels).map(pair)),
    Names: split(each.Names ?? each.Name),
    Networks: split(each.Networks),
    Publishers: each.Publishers ?? [],
  }))
}
