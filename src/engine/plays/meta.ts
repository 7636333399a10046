import type { Meta } from '../../playbook/model.ts'
import { failedCall, skippedUnless } from '../tasks/call-result.ts'
import { type Ending, reportEnding, settle } from '../tasks/settle.ts'
import { targetOf } from '../tasks/target.ts'
import { scopeOf } from '../variables/scope.ts'
import { enter, type Frame } from './frame.ts'
import { flushHandlers } from './handlers.ts'
import { announce } from './heading.ts'
import type { Stage } from './stage.ts'

/** The first host's condition decides these for all. */
const FOR_ALL = new Set<Meta['action']>([
  'clear_facts',
  'clear_host_errors',
  'end_batch',
  'end_play',
  'refresh_inventory',
])

export async function runMeta(stage: Stage, meta: Meta, hosts: readonly string[], around: Frame): Promise<Set<string>> {
  const frame = enter(around, meta)
  const asked = FOR_ALL.has(meta.action) ? hosts.slice(0, 1) : hosts
  const heading = announce(stage, meta, frame, asked, scopeOf(stage, frame, hosts[0]))
  const chosen: string[] = []
  const broken: Ending[] = []
  for (const host of asked) {
    const place = { stage, step: meta, frame, heading, host }
    try {
      const skipped = skippedUnless(frame.when, scopeOf(stage, frame, host))
      if (skipped) reportEnding(place, skipped)
      else chosen.push(host)
    } catch (error) {
      broken.push(reportEnding(place, failedCall(stage.run, error, meta)))
    }
  }
  const failed = settle(stage, meta, frame, hosts, broken, false)
  if (chosen.length === 0) return failed
  return new Set([...failed, ...((await act(stage, meta, chosen, frame)) ?? [])])
}

async function act(stage: Stage, { action }: Meta, hosts: string[], frame: Frame): Promise<Set<string> | undefined> {
  const { run } = stage
  if (action.startsWith('end_')) run.whole = false
  switch (action) {
    case 'flush_handlers':
      return flushHandlers(stage, hosts, frame.rescuable)
    case 'end_batch':
    case 'end_play':
      stage.ending = action === 'end_play' ? 'play' : 'batch'
      break
    case 'end_host':
      for (const host of hosts) stage.end(host)
      break
    case 'end_role':
      for (const host of frame.roles.length > 0 ? hosts : []) stage.leavingRole.add(host)
      break
    case 'clear_facts':
      for (const host of stage.batch) run.hosts.of(host).clearFacts()
      break
    case 'clear_host_errors':
      run.whole = false
      stage.failures.clear()
      for (const host of stage.batch) {
        Object.assign(run.hosts.of(host), { trouble: undefined, hasFailed: false })
        stage.restore(host)
      }
      break
    case 'refresh_inventory':
      await run.inventory.refresh()
      break
    case 'reset_connection':
      await Promise.all(
        hosts.map((host) =>
          run.connections.get(targetOf(stage, frame, host, scopeOf(stage, frame, host)).settings).reset(),
        ),
      )
      break
    case 'noop':
  }
  return undefined
}
