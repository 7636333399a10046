import type { Become, ConnectionSettings } from '../../connection/connection.ts'
import { throughLogin } from '../../connection/ssh/login-words.ts'
import { type Dict, type Fields, type Plain, toValue, type Value } from '../../core/value.ts'
import { dumpJson } from '../../python/json.ts'
import { quoteWord } from '../../words/shell-words.ts'

/** Ansible evaluates no text that is marked like this, so a value that holds `{{` stays data. */
function untemplated(value: Value): Value {
  if (typeof value === 'string') return new Map([['__ansible_unsafe', value]])
  if (Array.isArray(value)) return value.map(untemplated)
  return value instanceof Map ? new Map([...value].map(([key, item]) => [key, untemplated(item)])) : value
}

const data = (plain: Plain) => untemplated(toValue(plain))

export function taskFile(name: string, args: Dict, environment: ReadonlyMap<string, string>): string {
  return dumpJson(toValue([{ [name]: data(args), environment: data(new Map(environment)), tags: ['always'] }]))
}

export interface Access {
  readonly settings: ConnectionSettings
  readonly become: Become | undefined
  readonly python: string | undefined
  /** A file with the host keys that muster has pinned, by their addresses. */
  readonly knownHosts: { readonly file: string; readonly addresses: readonly string[] }
}

/** ssh takes the first value of an option. A shared connection would outlive the task. */
function firstArguments({ address, jump }: ConnectionSettings, knownHosts: Access['knownHosts']): string[] {
  const pinned = [`HostKeyAlias=${address}`, `UserKnownHostsFile=${knownHosts.file}`, 'StrictHostKeyChecking=yes']
  const options = [...(knownHosts.addresses.includes(address) ? pinned : []), 'ControlPath=none']
  const hop =
    jump && throughLogin({ ...jump, sshArguments: [...firstArguments(jump, knownHosts), ...jump.sshArguments] })
  return [...options.flatMap((each) => ['-o', each]), ...(hop ?? [])]
}

function loginVariables({ settings, knownHosts }: Access): Fields {
  if (settings.transport === 'local') return { ansible_connection: 'local' }
  return {
    ansible_connection: 'ssh',
    ansible_host: settings.address,
    ansible_port: settings.port,
    ansible_user: settings.user,
    ansible_password: settings.password,
    // Ansible hands it to ssh as it is, where `%` starts a token.
    ansible_ssh_private_key_file: settings.keyFile?.replaceAll('%', '%%'),
    ansible_ssh_timeout: settings.timeoutSeconds,
    ansible_ssh_host_key_checking: settings.hostKeyChecking,
    ansible_ssh_args: firstArguments(settings, knownHosts).map(quoteWord).join(' '),
    ansible_ssh_common_args: settings.sshArguments.map(quoteWord).join(' '),
    ansible_ssh_extra_args: '',
  }
}

/** Given as extra variables, these win over anything in ansible.cfg. */
export function variablesFile(access: Access): string {
  const { become, python, settings } = access
  const given = data({
    ...loginVariables(access),
    ansible_pipelining: true,
    ansible_python_interpreter: python,
    ansible_become: become !== undefined,
    ansible_become_method: become?.method,
    ansible_become_user: become?.user,
    ansible_become_password: become?.password,
    ansible_become_exe: become?.executable,
    ansible_become_flags: become?.flags,
  })
  if (given instanceof Map && python === undefined && settings.transport === 'local') {
    given.set('ansible_python_interpreter', '{{ ansible_playbook_python }}')
  }
  return dumpJson(given)
}

/** An Ansible callback that saves the task's result, and prints nothing but warnings. */
export const CALLBACK = `import json
import os

from ansible.plugins.callback import CallbackBase


class CallbackModule(CallbackBase):
    CALLBACK_VERSION = 2.0
    CALLBACK_TYPE = 'stdout'
    CALLBACK_NAME = 'muster'

    def save(self, outcome, result):
        fields = result.result if hasattr(type(result), 'result') else result._result
        self._handle_warnings(fields)
        with open(os.path.join(os.path.dirname(__file__), 'result.json'), 'w') as file:
            json.dump(dict(fields, **outcome), file, default=str)

    def v2_runner_on_ok(self, result):
        self.save({}, result)

    def v2_runner_on_failed(self, result, ignore_errors=False):
        self.save({'failed': True}, result)

    def v2_runner_on_skipped(self, result):
        self.save({'skipped': True}, result)

    def v2_runner_on_unreachable(self, result):
        self.save({'unreachable': True}, result)
`
