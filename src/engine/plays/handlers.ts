import type { Stage } from './stage.ts'
import { runSteps } from './steps.ts'

/** One pass in order of definition: a handler that notifies an earlier one leaves it for the next flush. */
export async function flushHandlers(stage: Stage, hosts: readonly string[], rescuable: boolean): Promise<Set<string>> {
  const failed = new Set<string>()
  for (const handler of stage.handlers) {
    const waiting = stage.notified.get(handler)
    const due = waiting?.size ? hosts.filter((host) => !failed.has(host) && waiting.delete(host)) : []
    if (due.length === 0) continue
    for (const host of await runSteps(stage, [handler.step], due, { ...handler.frame, rescuable })) failed.add(host)
  }
  return failed
}
