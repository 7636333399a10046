import type { Login } from '../../connection/known-instances.ts'
import { parseSshArguments } from '../../connection/ssh/arguments.ts'
import { throughLogin } from '../../connection/ssh/login-words.ts'
import { toJson, type Value } from '../../core/value.ts'
import { repr } from '../../python/text.ts'
import { quoteWord } from '../../words/shell-words.ts'

interface Route extends Login {
  readonly jump: Exported | undefined
}

export interface Exported extends Route {
  readonly groups: readonly string[]
  readonly variables: ReadonlyMap<string, Value>
}

const argumentsOf = ({ jump, sshArguments }: Route): string[] => [
  ...(jump ? throughLogin({ ...jump, sshArguments: argumentsOf(jump) }) : []),
  ...sshArguments,
]

export function connectionVariables(host: Route): [string, Value][] {
  const { address, port, user, keyFile } = host
  const variables = {
    ansible_host: address,
    ansible_port: port,
    ansible_user: user,
    ansible_ssh_private_key_file: keyFile,
    ansible_ssh_common_args: argumentsOf(host).map(quoteWord).join(' ') || undefined,
  }
  return Object.entries(variables).flatMap(([name, value]) => (value === undefined ? [] : [[name, value]]))
}

export const variablesOf = (host: Exported): Map<string, Value> =>
  new Map([...connectionVariables(host), ...host.variables])

/** Ansible reads a value as Python where it can, so text that could pass for anything else is written as a string. */
function iniValue(value: Value): string {
  const isPlain =
    typeof value === 'string' &&
    /^([A-Za-z_/~]|\d+(\.\d+){3}$|-[a-zA-Z] )[^\n]*$/.test(value) &&
    !/^(True|False|None)$|^[a-z]{1,2}['"]/.test(value)
  return quoteWord(isPlain ? value : repr(value))
}

/** Ansible would take it for a template, and run it. */
export const isInert = (value: Value): boolean => !/\{[{%#]/.test(typeof value === 'string' ? value : repr(value))

function groupsOf(hosts: readonly Exported[]): [group: string, members: string[]][] {
  const names = [...new Set(hosts.flatMap(({ groups }) => groups))].filter((name) => name !== 'ungrouped').sort()
  return names.map((name) => [name, hosts.filter(({ groups }) => groups.includes(name)).map(({ host }) => host)])
}

function ini(hosts: readonly Exported[]): string {
  const line = (each: Exported) =>
    [each.host, ...[...variablesOf(each)].map(([name, value]) => `${name}=${iniValue(value)}`)].join(' ')
  const sections = groupsOf(hosts).map(([name, members]) => [`[${name}]`, ...members])
  return [hosts.map(line), ...sections].map((lines) => `${lines.join('\n')}\n`).join('\n')
}

/** The layout of a YAML inventory, which Ansible also reads from a .json file. */
function json(hosts: readonly Exported[]): string {
  const listing = (names: string[]) => ({ hosts: Object.fromEntries(names.map((name) => [name, null])) })
  const all = {
    hosts: Object.fromEntries(hosts.map((each) => [each.host, toJson(variablesOf(each))])),
    children: Object.fromEntries(groupsOf(hosts).map(([name, members]) => [name, listing(members)])),
  }
  return `${JSON.stringify({ all }, null, 2)}\n`
}

function sshConfig(hosts: readonly Exported[]): string {
  // A jump host of the same stack goes by its own section, which has its key.
  const byName = (hop: string) => hosts.find(({ address }) => hop.replace(/^.*@|:\d+$/g, '') === address)?.host ?? hop
  function section({ host, address, port, user, keyFile, sshArguments, jump }: Exported): string {
    const { options, configFile } = parseSshArguments(sshArguments)
    const given = [...options].flatMap(([keyword, values]) =>
      values.map((value) => `${keyword} ${keyword === 'proxyjump' ? value.split(',').map(byName).join(',') : value}`),
    )
    const key = keyFile ? [`identityfile "${keyFile.replaceAll('%', '%%')}"`, 'identitiesonly yes'] : []
    const lines = [
      !options.has('hostname') && `hostname ${address}`,
      port && `port ${port}`,
      user && `user ${user}`,
      ...key,
      jump && `proxyjump ${jump.host}`,
      ...given,
    ]
    const note = configFile && `# muster also reads ${configFile} for this host.`
    return `${[`Host ${host}`, ...lines, note].filter(Boolean).join('\n  ')}\n`
  }
  return hosts.map(section).join('\n')
}

export const INVENTORY_FORMATS = { ini, json, 'ssh-config': sshConfig }
export type InventoryFormat = keyof typeof INVENTORY_FORMATS
