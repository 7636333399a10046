import { localAccount } from '../../connection/local-account.ts'
import { type Raw, Template } from '../../core/value.ts'
import { OMIT } from '../../jinja/index.ts'
import type { Scope } from '../../jinja/scope.ts'
import { CONNECTION_VARIABLES, type Setting } from '../../playbook/connection-settings.ts'
import type { Keywords } from '../../playbook/model.ts'
import type { Frame } from '../plays/frame.ts'
import { overriding } from '../plays/keywords.ts'
import type { Run } from '../run-state.ts'
import type { Layer } from './scope.ts'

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

const READABLE = new Map<string, Setting>([
  ...(['connection', 'host', 'port', 'remote_user', 'private_key_file', 'connect_timeout'] as const).flatMap(
    (setting) => CONNECTION_VARIABLES[setting].map((name) => [name, setting] as const),
  ),
  ['ansible_connection_user', 'remote_user'],
])

/** These say nothing of how muster works, but roles read them. */
const inertSettings = ({ config }: Run): Record<string, Raw> => ({
  ansible_pipelining: config.pipelining,
  ansible_ssh_pipelining: config.pipelining,
  ansible_shell_executable: '/bin/sh',
  ansible_shell_type: 'sh',
  ansible_module_compression: 'ZIP_DEFLATED',
})

/** Playbooks read `ansible_host` or `ansible_connection` even where a keyword, a flag, the other spelling or nothing set it. */
export function connectionVariables(run: Run, frame: Frame, host: string, declared: Scope): Layer {
  const given = (setting: Setting) => rawSetting(run, frame, declared, setting)
  function usual(setting: Setting): Raw | undefined {
    if (setting === 'connection') return 'ssh'
    if (setting === 'connect_timeout') return run.config.timeout
    if (setting === 'host') return run.inventory.isImplicit(host) ? '127.0.0.1' : host
    // Until 2.8, a local connection gave the controller's login.
    const isOldLocal = setting === 'remote_user' && run.loader.isOld() && given('connection') === 'local'
    return isOldLocal ? localAccount().username : undefined
  }
  function get(name: string): Raw | undefined {
    if (!name.startsWith('ansible_')) return undefined
    const setting = READABLE.get(name)
    return setting === undefined ? inertSettings(run)[name] : (given(setting) ?? usual(setting))
  }
  return {
    get,
    keys: () => [...READABLE.keys(), ...Object.keys(inertSettings(run))].filter((name) => get(name) !== undefined),
  }
}
