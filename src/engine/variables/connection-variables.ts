import { type Raw, Template } from '../../core/value.ts'
import { OMIT } from '../../jinja/index.ts'
import type { Scope } from '../../jinja/scope.ts'
import { CONNECTION_VARIABLES, type Setting } from '../../playbook/connection-settings.ts'
import type { Keywords } from '../../playbook/model.ts'
import type { Frame } from '../plays/frame.ts'
import { overriding } from '../plays/keywords.ts'
import type { Run } from '../run-state.ts'

/**
 * A variable wins over a keyword, and a keyword over the command line and ansible.cfg.
 * Each that turns out to be `omit` gives way to the next, and so does a variable that is null.
 */
export function rawSetting(run: Run, frame: Frame, scope: Scope, setting: Setting): Raw | undefined {
  function from(index: number): Raw | undefined {
    const name = CONNECTION_VARIABLES[setting][index]
    if (name === undefined) {
      const [keyword, given] = [frame.keywords[setting as keyof Keywords], run.options.connectionDefaults.get(setting)]
      return keyword === undefined ? given : overriding(keyword, given)
    }
    const value = scope.get(name)
    return value instanceof Template ? overriding(value, from(index + 1), [OMIT, null]) : (value ?? from(index + 1))
  }
  return from(0)
}

const READABLE = new Map(
  (['connection', 'host', 'port', 'remote_user', 'private_key_file'] as const).flatMap((setting) =>
    CONNECTION_VARIABLES[setting].map((name): [string, Setting] => [name, setting]),
  ),
)

/** Playbooks read `ansible_host` or `ansible_user` even where a keyword, a flag or the other spelling set it. */
export function connectionVariables(run: Run, frame: Frame, host: string | undefined, declared: Scope) {
  return (name: string): Raw | undefined => {
    const setting = READABLE.get(name)
    if (setting === undefined || host === undefined) return undefined
    return rawSetting(run, frame, declared, setting) ?? (setting === 'host' ? host : undefined)
  }
}
