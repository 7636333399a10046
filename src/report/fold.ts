// Twenty hosts with one error print it once, and then who else had it.
import { type Finished, failureKinds, failureWording } from './alike.ts'
import { itemLabel } from './item-label.ts'
import { safe } from './scrub.ts'

export interface FoldPrinter {
  /** The place, the cause and the way out, if the failure has them. */
  explain(event: Finished): void
  result(event: Finished): void
  /** A line under the title of the event's task. */
  others(event: Finished, text: string): void
  ignoring(): void
}

interface Group {
  readonly first: Finished
  /** The first's line waits, since it leaves the cause to the explanation if others follow. */
  held: boolean
  others: Finished[]
}

const isIgnored = (event: Finished) => event.type === 'task-finished' && event.excuse === 'ignored'
const labelOf = (event: Finished) =>
  event.type === 'item-finished' ? itemLabel(event.label, event.labelled) : undefined
const inOrder = (names: Iterable<string>) => [...names].sort((a, b) => a.localeCompare(b, 'en', { numeric: true }))

/** As in `web-1, web-2` or `localhost (item=a, b)`. Hosts that had the same items share one list of them. */
function who(events: readonly Finished[]): string {
  const itemsOf = new Map<string, string[]>()
  for (const event of events) {
    const [items, label] = [itemsOf.get(event.host) ?? [], labelOf(event)]
    if (label !== undefined) items.push(label)
    itemsOf.set(event.host, items)
  }
  const hostsOf = new Map<string, string[]>()
  for (const host of inOrder(itemsOf.keys())) {
    const items = inOrder(itemsOf.get(host) ?? [])
    const suffix = items.length > 0 ? ` (item=${items.join(', ')})` : ''
    hostsOf.set(suffix, [...(hostsOf.get(suffix) ?? []), host])
  }
  return safe([...hostsOf].map(([suffix, hosts]) => hosts.join(', ') + suffix).join('; '))
}

function withoutCause(event: Finished): Finished {
  if (event.result.get('msg') !== event.problem?.message) return event
  return { ...event, result: new Map([...event.result].filter(([key]) => key !== 'msg' && key !== 'error')) }
}

/** The first failure of a kind is told at once. `flush` names the others, once their task has ended. */
export function foldFailures(print: FoldPrinter) {
  const kindOf = failureKinds<Group>()
  const waiting = new Set<Group>()
  let ignoredLoop = false

  function tell(event: Finished): void {
    print.result(event)
    if (isIgnored(event)) print.ignoring()
  }

  return {
    add(event: Finished): void {
      if (event.type === 'task-finished' && event.looped) {
        if (isIgnored(event) && waiting.size === 0) print.ignoring()
        else ignoredLoop ||= isIgnored(event)
        return
      }
      const fresh: Group = { first: event, held: event.problem !== undefined, others: [] }
      const known = kindOf(event, failureWording(event), fresh)
      // A host that comes by again, as in a loop over an include, is not another host.
      const again = known && known.first.task.id !== event.task.id && known.first.host === event.host
      const group = known && !again ? known : fresh
      if (group !== fresh) group.others.push(event)
      else if (fresh.held) print.explain(event)
      else tell(event)
      if (group.held || group.others.length > 0) waiting.add(group)
    },

    flush(): void {
      const groups = [...waiting]
      waiting.clear()
      for (const group of groups) {
        const { first, held, others } = group
        Object.assign(group, { held: false, others: [] })
        if (held) tell(others.length > 0 ? withoutCause(first) : first)
        const [next] = others
        if (!next) continue
        print.others(next, `${others.length} more failed as ${who([first])} did: ${who(others)}`)
        if (isIgnored(next)) print.ignoring()
      }
      if (ignoredLoop) print.ignoring()
      ignoredLoop = false
    },
  }
}
