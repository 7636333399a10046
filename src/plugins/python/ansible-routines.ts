// Python's filters, tests and lookups, as routines that a template can call.

import pLimit from 'p-limit'
import { noteEffect } from '../../computing/guess.ts'
import { awaitOrBlock, noteUnrepeatable } from '../../computing/waits.ts'
import { MusterError } from '../../core/errors.ts'
import { toDict, type Value } from '../../core/value.ts'
import { finish } from '../../jinja/runtime/finish.ts'
import type { PluginKind } from '../../jinja/runtime/plugins.ts'
import type { Call, Routine } from '../../jinja/runtime/routine.ts'
import { deriving } from '../../jinja/runtime/secrecy.ts'
import { callsAws } from '../../modules/fallback/environment.ts'
import { dumpJson } from '../../python/json.ts'
import { truthy } from '../../python/text.ts'
import { keepVaultValue } from '../../secrets/secrets.ts'
import { AnsibleProcess, type Launch, type Reply, type Request } from './ansible-process.ts'
import { VariableRequests } from './variable-requests.ts'
import { toWire } from './wire.ts'

export type PluginFolders = Readonly<Record<PluginKind, readonly string[]>>

export type Found = { readonly file: string; readonly routine: Routine } | { readonly troubles: readonly string[] }

/** What a lookup with such a name gives is masked, as a vault's value is. */
const SECRET_STORE =
  /vault|secret|pass|keyring|bitwarden|credstash|conjur|cyberark|sops|token|random_string|\b[td]s[sv]$/

/** Each lookup is a process. */
const fewAtOnce = pLimit(16)

interface Plugin {
  readonly kind: PluginKind
  readonly name: string
  readonly file: string
}

/** `variables` is what the plugin read to come to its reply. */
function resultOf({ kind, name, file }: Plugin, reply: Reply, variables: VariableRequests, { site }: Call): Value {
  return deriving(variables.given, () => {
    for (const warning of reply.warnings) site.warn(deriving(variables.given, () => warning))
    if (reply.error === undefined) return reply.value
    const [, line] = reply.frames.findLast(([each]) => each === file) ?? []
    const at = line === undefined || /\/(site|dist)-packages\//.test(file) ? undefined : { file, line, column: 1 }
    throw variables.failure ?? new MusterError(`the ${kind} "${name}" failed: ${reply.error}`, { at })
  })
}

/** Finds plugins through an installed Ansible, which starts at the first question. */
export function ansibleRoutines(launch: Launch, folders: PluginFolders) {
  const ansible = new AnsibleProcess(launch)

  function requestOf(job: Request['job'], { kind, name }: Plugin, input: Value, { args, kwargs, site }: Call): Request {
    const [given, more, named] = [input, [...args], new Map<Value, Value>(kwargs)].map((each) => toWire(finish(each)))
    const folder = site.scope.surroundings.baseFolder
    return { job, kind, name, folders, folder, input: given, args: more, kwargs: named }
  }

  function variablesFor(input: Value, { args, kwargs, site }: Call): VariableRequests {
    const variables = new VariableRequests(site.scope)
    variables.given.push(input, ...args, ...kwargs.values())
    return variables
  }

  // A call takes less time than starting the computation again would, so it blocks.
  const filterOrTest =
    (plugin: Plugin): Routine =>
    (input, call) => {
      noteEffect()
      noteUnrepeatable()
      const variables = variablesFor(input, call)
      const result = resultOf(
        plugin,
        ansible.askNow(requestOf('apply', plugin, input, call), variables),
        variables,
        call,
      )
      return plugin.kind === 'test' ? truthy(result) : result
    }

  const lookup =
    (plugin: Plugin): Routine =>
    (terms, call) => {
      const { name } = plugin
      if (launch.confined && callsAws(name)) {
        throw new MusterError(`the lookup "${name}" needs Ansible, which cannot reach the sandbox`, {
          hint: 'In the sandbox, --with-ansible runs only lookups that do not call AWS.',
        })
      }
      if (call.site.scope.surroundings.readOnly) {
        call.site.warn(`the ${name} lookup is not run in a plan`, 'What depends on it may differ in the real run.')
        return [`(result of ${name})`]
      }
      const request = requestOf('lookup', plugin, terms, call)
      const variables = variablesFor(terms, call)
      const answer = awaitOrBlock(
        dumpJson(toDict(request)),
        (signal) => fewAtOnce(async () => ({ variables, reply: await ansible.ask(request, variables, signal) })),
        () => ({ variables, reply: ansible.askNow(request, variables) }),
      )
      const found = resultOf(plugin, answer.reply, answer.variables, call)
      if (SECRET_STORE.test(name)) keepVaultValue(found)
      return Array.isArray(found) ? found : found === null ? [] : [found]
    }

  return function find(kind: PluginKind, name: string): Found {
    const { value: file, error, warnings } = ansible.askNow({ job: 'find', kind, name, folders })
    if (typeof file !== 'string') return { troubles: [...warnings, ...(error ? [error] : [])] }
    return { file, routine: (kind === 'lookup' ? lookup : filterOrTest)({ kind, name, file }) }
  }
}
