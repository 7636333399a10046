import { isBecomeMethod } from '../../connection/shell/become.ts'
import type { Raw } from '../../core/value.ts'
import type { Library } from '../../jinja/index.ts'
import { transportOf } from '../../playbook/connection-settings.ts'
import { inspected, templatesIn } from '../templates.ts'

/** Following every task on every host takes time, so it is done only once something has been seen that could fail. */
export class Suspicion {
  raised = false
  readonly #library: Library

  constructor(library: Library) {
    this.#library = library
  }

  /** Takes variables, keywords or settings. */
  notice(entries: Iterable<readonly [string, Raw | undefined]>): void {
    for (const [name, value] of entries) this.raised ||= value !== undefined && isSuspect(name, value, this.#library)
  }
}

function isSuspect(name: string, value: Raw, library: Library): boolean {
  if (name === 'connection' || name === 'ansible_connection') return typeof value !== 'string' || !transportOf(value)
  if (name === 'become_method' || name === 'ansible_become_method') {
    return typeof value !== 'string' || !isBecomeMethod(value)
  }
  return templatesIn(value).some((template) => inspected(template, library).problems.length > 0)
}
