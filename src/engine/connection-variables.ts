import type { Raw } from '../core/value.ts'
import type { Scope } from '../jinja/scope.ts'
import type { Keywords } from '../playbook/model.ts'
import type { Frame } from './frame.ts'
import type { Run } from './run-state.ts'

/** Each connection setting with the variables that give it, the strongest first. */
export const CONNECTION_VARIABLES = {
  connection: ['ansible_connection'],
  host: ['ansible_ssh_host', 'ansible_host'],
  port: ['ansible_ssh_port', 'ansible_port'],
  remote_user: ['ansible_ssh_user', 'ansible_user'],
  password: ['ansible_ssh_password', 'ansible_ssh_pass', 'ansible_password'],
  private_key_file: ['ansible_ssh_private_key_file', 'ansible_private_key_file'],
  ssh_args: ['ansible_ssh_args'],
  ssh_common_args: ['ansible_ssh_common_args'],
  ssh_extra_args: ['ansible_ssh_extra_args'],
  connect_timeout: ['ansible_ssh_timeout', 'ansible_timeout'],
  host_key_checking: ['ansible_ssh_host_key_checking', 'ansible_host_key_checking'],
  become: ['ansible_become', 'ansible_sudo', 'ansible_su'],
  become_method: ['ansible_become_method'],
  become_user: ['ansible_become_user', 'ansible_sudo_user', 'ansible_su_user'],
  become_password: ['ansible_become_password', 'ansible_become_pass', 'ansible_sudo_pass', 'ansible_su_pass'],
  become_exe: ['ansible_become_exe', 'ansible_sudo_exe', 'ansible_su_exe'],
  become_flags: ['ansible_become_flags', 'ansible_sudo_flags', 'ansible_su_flags'],
} as const

export type Setting = keyof typeof CONNECTION_VARIABLES

/** A variable wins over a keyword, and a keyword over the command line and ansible.cfg. */
export function rawSetting(run: Run, frame: Frame, scope: Scope, setting: Setting): Raw | undefined {
  for (const name of CONNECTION_VARIABLES[setting]) {
    const value = scope.get(name)
    if (value !== undefined && value !== null) return value
  }
  return frame.keywords[setting as keyof Keywords] ?? run.options.connectionDefaults.get(setting)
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
