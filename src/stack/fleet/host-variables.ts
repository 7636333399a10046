// The variables of a stack's hosts, for inventories that outlast the run which added them.

import type { HostRow } from '../../core/stack-events.ts'
import type { Raw, Value, Variables } from '../../core/value.ts'
import { isFinished } from '../../jinja/runtime/stored.ts'
import { dumpJson, parseJson } from '../../python/json.ts'
import { holdsSecret } from '../../secrets/secrets.ts'
import type { StackHost } from './hosts.ts'

/** The login is recorded apart, and a name like these is taken for a secret's. */
const NOT_KEPT =
  /^(ansible_(ssh_\w+|host|port|user)|muster_via)$|(^|_)(pass(word|wd|phrase)?|secret|token|(private|api|access)_key)(_|$)/i

const asJson = (value: Value) => dumpJson(value, { ensureAscii: false })

/** Secrets stay out, and so do templates, whose inputs are not kept. */
const isFit = (entry: [string, Raw]): entry is [string, Value] =>
  !NOT_KEPT.test(entry[0]) && isFinished(entry[1]) && !holdsSecret(asJson(entry[1]))

export const keptVariables = (variables: Variables): string => asJson(new Map([...variables].filter(isFit)))

function readKept(json = '{}'): [string, Value][] {
  try {
    const kept = parseJson(json)
    return kept instanceof Map ? [...kept].map(([name, value]) => [String(name), value]) : []
  } catch {
    return []
  }
}

/** Those that EC2 knows, so they are the same from every machine and never out of date. */
export const instanceVariables = ({ id, privateIp, publicIp }: HostRow): [string, Value][] => [
  ['instance_id', id],
  ['private_ip', privateIp],
  ['public_ip', publicIp],
]

/** With those that this machine's last `up` gave the host, and those that the stack file has now. */
export const allVariables = (host: StackHost, inFile: Variables): Map<string, Value> =>
  new Map([...readKept(host.variables), ...[...inFile].filter(isFit), ...instanceVariables(host)])
