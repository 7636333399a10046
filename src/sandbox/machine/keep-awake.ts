import type { ChildProcess } from 'node:child_process'

const watched = new Set<ChildProcess>()

function wakeAll(): void {
  for (const child of watched) child.kill('SIGCONT')
}

/**
 * nsenter stops itself when its child is stopped, and nothing in the machine can continue it.
 * It would then never reap that child, whose channel could not close and whose machine could not end.
 */
export function keepAwake<Child extends ChildProcess>(nsenter: Child): Child {
  if (!process.listeners('SIGCHLD').includes(wakeAll)) process.on('SIGCHLD', wakeAll)
  if (nsenter.pid !== undefined) watched.add(nsenter.once('exit', () => watched.delete(nsenter)))
  return nsenter
}
