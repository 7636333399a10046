import { Script } from '../../../connection/script.ts'
import type { Fields } from '../../../core/value.ts'
import type { Change, Decision } from '../../sdk/host-module.ts'

export const unchanged = (fields: Fields = {}): Decision => ({ changes: [], fields })

/** A change whose script leaves nothing running, which costs the host less than a bare script does. */
export const cheaply =
  (script: Script, stdin?: string | Buffer): Change =>
  async (host) =>
    void (await host.output(script, { stdin }))

/** Several decisions as one, applied in order. Later fields win. */
export function combine(...decisions: readonly Decision[]): Decision {
  return {
    changes: decisions.flatMap(({ changes }) => changes),
    fields: Object.assign({}, ...decisions.map(({ fields }) => fields)),
    differences: decisions.flatMap(({ differences = [] }) => differences),
  }
}

export const withFields = (decision: Decision, fields: Fields): Decision => combine(decision, unchanged(fields))

/** The same changes, adding nothing to the result but the keys that are named. */
export function quietly({ changes, differences }: Decision, ...kept: string[]): Decision {
  const filter = (change: Change): Change =>
    change instanceof Script
      ? change
      : async (host) =>
          Object.fromEntries(Object.entries((await change(host)) ?? {}).filter(([key]) => kept.includes(key)))
  return { changes: changes.map(filter), differences }
}

/** The result of a module that has no way to tell what it would do. */
export const SKIPPED_IN_CHECK_MODE = {
  fields: { changed: false, skipped: true, msg: 'This module does not run in check mode.' },
} as const
