// What `service` and `systemd_service` share: a task may be about a unit, about systemd itself, or both.
import { sh } from '../../../../connection/script.ts'
import type { Decision } from '../../../sdk/host-module.ts'
import { ParameterError } from '../../../sdk/read-arguments.ts'
import { systemctl, unitQuestions, type WantedUnit } from './unit.ts'

interface Wanted extends Omit<WantedUnit, 'name'> {
  readonly name: string | undefined
  readonly daemon_reload: boolean | undefined
  readonly daemon_reexec: boolean | undefined
}

export function checkNamed({ name, state, enabled, masked, daemon_reload, daemon_reexec }: Wanted): void {
  if (name !== undefined) return
  if ([state, enabled, masked].some((each) => each !== undefined)) {
    throw new ParameterError('name', 'state, enabled and masked need a name')
  }
  if (!daemon_reload && !daemon_reexec) {
    throw new ParameterError('name', 'one of the following is required: name, daemon_reload, daemon_reexec')
  }
}

/** systemd is reloaded first, so that it knows the unit. */
export function systemdQuestions({ name, scope, daemon_reload, daemon_reexec }: Wanted, check: boolean) {
  const first = (asked: boolean | undefined, verb: string) =>
    asked === true && !check && sh`${systemctl({ scope })} ${verb} || exit`
  return {
    reload: first(daemon_reload, 'daemon-reload'),
    reexec: first(daemon_reexec, 'daemon-reexec'),
    ...(name === undefined ? ({ properties: false, enablement: false } as const) : unitQuestions({ name, scope })),
  }
}

export const NO_UNIT: Decision = { changes: [], fields: { name: null, status: {} } }
