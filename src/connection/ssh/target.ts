import { homedir, hostname as localHostname } from 'node:os'
import { glob } from 'ssh-config'
import { expandHome } from '../../core/disk.ts'
import { badSetUp } from '../link.ts'
import { localAccount } from '../local-account.ts'
import { type Options, type SshArguments, wordsOf } from './arguments.ts'
import type { Destination } from './config.ts'
import { optionBeyondSsh2 } from './keywords.ts'

/** Everything that decides how one SSH login goes. */
export interface SshTarget {
  /** The name that the configuration was matched against. */
  readonly alias: string
  readonly hostname: string
  readonly port: number
  readonly user: string
  /** The same login, as arguments for the `ssh` program. */
  readonly words: readonly string[]
  /** What makes this login a job for the `ssh` program. */
  readonly beyondSsh2: string | undefined
  readonly jump: Destination | undefined
  readonly proxyCommand: string | undefined
  /** It has one, but the sandbox dials in its place. */
  readonly skipsProxyCommand?: boolean
  /** Empty where none was named, and the usual files and the agent are tried. */
  readonly identityFiles: readonly string[]
  readonly identitiesOnly: boolean
  readonly agent: string | undefined
  readonly forwardedAgent: string | undefined
  readonly knownHostsFiles: { readonly user: readonly string[]; readonly global: readonly string[] }
  readonly environment: Record<string, string>
  /** A single word, with `yes` and `no` in one spelling. */
  option(keyword: string): string | undefined
  seconds(keyword: string): number | undefined
}

interface Resolved {
  readonly alias: string
  readonly words: readonly string[]
  readonly given: SshArguments
  readonly options: Options
}

const SPELLINGS: Record<string, string> = { true: 'yes', yes: 'yes', false: 'no', off: 'no', no: 'no' }
const SECONDS_IN: Record<string, number> = { '': 1, s: 1, m: 60, h: 3600 }

export function targetOf({ alias, words, given, options }: Resolved): SshTarget {
  const list = (keyword: string) => options.get(keyword)?.flatMap(wordsOf)
  const option = (keyword: string) => {
    const word = list(keyword)?.[0]
    return word === 'none' ? undefined : (SPELLINGS[word?.toLowerCase() ?? ''] ?? word)
  }
  const [, userInAlias, host = alias] = /^(?:(.+)@)?(.*)$/s.exec(alias) ?? []
  const hostname = list('hostname')?.[0]?.replaceAll('%h', () => host) ?? host
  const user = list('user')?.[0] ?? userInAlias ?? localAccount().username
  const port = Number(option('port') ?? 22)
  if (!Number.isInteger(port) || port < 1 || port > 65535) throw badSetUp(`"${option('port')}" is not a port number`)

  const expand = (text: string, check = (value: string) => value) => {
    const local = { d: homedir(), u: localAccount().username, i: process.getuid?.(), l: localHostname() }
    const tokens: Record<string, unknown> = { '%': '%', h: hostname, n: host, p: port, r: user, ...local }
    return text.replace(/%(.)/g, (whole, letter) => (letter in tokens ? check(String(tokens[letter])) : whole))
  }
  const path = (text: string) => expand(expandHome(text)).replace(/\$\{(\w+)\}/g, (_, name) => process.env[name] ?? '')
  const paths = (keyword: string, usual: string[]) =>
    (list(keyword) ?? usual).filter((word) => word !== 'none').map(path)
  const socket = (text: string | undefined) => {
    const variable = /^(?:\$(\w+)|(SSH_AUTH_SOCK))$/.exec(text ?? '')
    return (variable ? process.env[variable[1] ?? 'SSH_AUTH_SOCK'] : text && path(text)) || undefined
  }
  const agent = socket(options.has('identityagent') ? option('identityagent') : 'SSH_AUTH_SOCK')
  const forward = option('forwardagent') ?? 'no'
  const proxyCommand = option('proxycommand') && options.get('proxycommand')?.[0]
  const proxyJump = option('proxyjump')
  const named = given.options.get('identityfile')

  return {
    alias,
    hostname,
    port,
    user,
    words,
    beyondSsh2: given.otherFlags[0] ?? optionBeyondSsh2(options),
    jump: proxyJump ? lastJump(expand(proxyJump), given.configFile) : undefined,
    proxyCommand: proxyCommand && expand(proxyCommand, shellSafe),
    identityFiles: named ? named.flatMap(wordsOf).map(path) : paths('identityfile', []),
    identitiesOnly: named !== undefined || option('identitiesonly') === 'yes',
    agent,
    forwardedAgent: forward === 'no' ? undefined : forward === 'yes' ? agent : socket(forward),
    knownHostsFiles: {
      user: paths('userknownhostsfile', ['~/.ssh/known_hosts', '~/.ssh/known_hosts2']),
      global: paths('globalknownhostsfile', ['/etc/ssh/ssh_known_hosts', '/etc/ssh/ssh_known_hosts2']),
    },
    environment: environmentOf(list('sendenv') ?? [], list('setenv') ?? []),
    option,
    seconds(keyword) {
      const [, count, unit = ''] = /^(\d+)([smh]?)$/.exec(option(keyword) ?? '0') ?? []
      if (!count) throw badSetUp(`the SSH option ${keyword} must be a number, not "${option(keyword)}"`)
      return Number(count) * (SECONDS_IN[unit] ?? 1) || undefined
    },
  }
}

/** A ProxyCommand may put a name inside any kind of quotes, so no quoting of ours would be safe. */
function shellSafe(value: string): string {
  if (/^(?!-)[\w.:@%/+=,-]*$/.test(value)) return value
  throw badSetUp(`"${value}" cannot go into a ProxyCommand, because a shell would read it as code`)
}

/** The hop next to the host. The hops before it are its own ProxyJump. */
function lastJump(chain: string, configFile: string | undefined): Destination {
  const hops = chain.split(',')
  const hop = /^(?:ssh:\/\/)?(?:(.+)@)?(?:\[(.+)\]|([^:@]+))(?::(\d+))?$/.exec(hops.pop() ?? '')
  if (!hop) throw badSetUp(`"${chain}" is not a list of jump hosts`, 'Write it as user@host:port,next-host.')
  const [, user, bracketed, name = '', port] = hop
  const sshArguments = [...(configFile ? ['-F', configFile] : []), ...(hops.length > 0 ? ['-J', hops.join(',')] : [])]
  return { address: bracketed ?? name, user, port: port ? Number(port) : undefined, sshArguments }
}

function environmentOf(sent: readonly string[], set: readonly string[]): Record<string, string> {
  const patterns = sent.map((pattern) => pattern.replace(/^-/, '!'))
  const names = Object.keys(process.env).filter((name) => glob(patterns, name))
  return Object.fromEntries([
    ...names.map((name) => [name, process.env[name]]),
    ...set.map((pair) => pair.split(/=(.*)/s, 2)),
  ])
}

export const addressOf = ({ hostname, port }: SshTarget): string => `${hostname} port ${port}`

/** A link that stays silent through this many pings is dead. */
export const keepaliveOf = (target: SshTarget): { seconds: number; count: number } => ({
  seconds: target.seconds('serveraliveinterval') ?? 5,
  count: target.seconds('serveralivecountmax') ?? (target.seconds('serveraliveinterval') ? 3 : 5),
})
