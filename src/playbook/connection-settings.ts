import { withoutBuiltin } from '../core/builtin-names.ts'
import { MusterError } from '../core/errors.ts'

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

const SSH_PLUGINS = new Set(['ssh', 'smart', 'paramiko', 'paramiko_ssh'])

/** How muster carries out a connection plugin of this name, if it does. */
export function transportOf(connection: string): 'local' | 'ssh' | undefined {
  const plugin = withoutBuiltin(connection)
  if (plugin === 'local') return 'local'
  return SSH_PLUGINS.has(plugin) ? 'ssh' : undefined
}

export const missingConnection = (connection: string) =>
  new MusterError(`muster has no "${withoutBuiltin(connection)}" connection`, {
    hint: 'Use ssh or local. SSM and Instance Connect are reached over ssh with a ProxyCommand.',
  })

/** muster's own: the name of the host through which this one is reached. */
export const VIA_VARIABLE = 'muster_via'
