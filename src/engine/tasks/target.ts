import type { Become, ConnectionSettings } from '../../connection/connection.ts'
import { withoutBuiltin } from '../../core/builtin-names.ts'
import { MusterError } from '../../core/errors.ts'
import type { Scope } from '../../jinja/scope.ts'
import { missingConnection, type Setting, transportOf, VIA_VARIABLE } from '../../playbook/connection-settings.ts'
import { keepSecret } from '../../secrets/secrets.ts'
import { splitWords } from '../../words/shell-words.ts'
import type { Frame } from '../plays/frame.ts'
import { booleanKeyword, numberKeyword, textKeyword } from '../plays/keywords.ts'
import type { Stage } from '../plays/stage.ts'
import { rawSetting } from '../variables/connection-variables.ts'
import { scopeOf } from '../variables/scope.ts'

/** Where a task runs, and as whom. */
export interface TaskTarget {
  readonly settings: ConnectionSettings
  readonly become: Become | undefined
}

/** `scope` is that of `host`, which is the delegate where there is one. */
export function targetOf(stage: Stage, frame: Frame, host: string, scope: Scope, behind: string[] = []): TaskTarget {
  const { run, play } = stage
  const raw = (setting: Setting) => rawSetting(run, frame, scope, setting)
  const text = (setting: Setting) => textKeyword(raw(setting), scope) || undefined
  const secret = (setting: Setting) => {
    const value = text(setting)
    if (value !== undefined) keepSecret(value)
    return value
  }
  const connection = text('connection') ?? 'ssh'
  const transport = transportOf(connection)
  if (!transport) throw missingConnection(connection)
  const ssh = run.options.systemSsh ? 'openssh' : 'ssh'
  const named = transport === 'local' ? undefined : textKeyword(scope.get(VIA_VARIABLE), scope)
  // A group's variable may reach the jump host too.
  const via = named === host ? undefined : named || undefined
  const settings: ConnectionSettings = {
    transport: transport === 'local' ? 'local' : ssh,
    host,
    address: text('host') ?? host,
    port: numberKeyword('the port', raw('port'), scope),
    user: text('remote_user'),
    keyFile: text('private_key_file'),
    password: secret('password'),
    sshArguments: (['ssh_args', 'ssh_common_args', 'ssh_extra_args'] as const).flatMap((setting) =>
      splitWords(text(setting) ?? ''),
    ),
    timeoutSeconds: numberKeyword('the connection timeout', raw('connect_timeout'), scope) ?? run.config.timeout,
    hostKeyChecking: booleanKeyword('host_key_checking', raw('host_key_checking'), scope) ?? true,
    localFolder: play.folder,
    via,
    jump: via === undefined ? undefined : jumpTo(stage, frame, via, [...behind, host]),
  }
  if (!booleanKeyword('become', raw('become'), scope)) return { settings, become: undefined }
  const become: Become = {
    method: withoutBuiltin(text('become_method') ?? 'sudo'),
    user: text('become_user') ?? 'root',
    password: secret('become_password'),
    executable: text('become_exe'),
    flags: text('become_flags'),
  }
  return { settings, become }
}

/** The task's keywords are about its own host, so the jump host is reached by its variables alone. */
function jumpTo(stage: Stage, frame: Frame, host: string, behind: string[]): ConnectionSettings {
  if (behind.includes(host)) throw new MusterError(`${VIA_VARIABLE} leads in a circle: ${[...behind, host].join(', ')}`)
  if (!stage.run.inventory.has(host))
    throw new MusterError(`the jump host "${host}" of ${behind.at(-1)} is not in the inventory`)
  const bare = { ...frame, keywords: {} }
  return targetOf(stage, bare, host, scopeOf(stage, bare, host), behind).settings
}
