import { atMostOne, ParameterError } from '../../../sdk/read-arguments.ts'
import { missing } from '../parameters.ts'
import type { IptablesArguments } from './params.ts'

export type Family = 'ipv4' | 'ipv6'

const plain = (flag: string, value: string | undefined) => (value ? [flag, value] : [])

/** iptables wants the `!` before the flag, and a task has it before the value. */
const negatable = (flag: string, value: string | undefined) =>
  value?.startsWith('!') ? ['!', flag, value.slice(1).trim()] : plain(flag, value)

const bare = (flag: string, sense: string | undefined) =>
  sense === 'match' ? [flag] : sense === 'negate' ? ['!', flag] : []

const extension = (name: string, words: readonly string[]) => (words.length > 0 ? ['-m', name, ...words] : [])

/** The target that a task names, or that its other parameters imply. */
function targetOf(args: IptablesArguments): string | undefined {
  const { jump } = args
  atMostOne(args, 'set_dscp_mark', 'set_dscp_mark_class')
  if (jump === 'TEE' && !args.gateway) throw missing('gateway', 'with jump: TEE')
  const owners = [
    ['LOG', 'log_prefix'],
    ['LOG', 'log_level'],
    ['DSCP', 'set_dscp_mark'],
    ['DSCP', 'set_dscp_mark_class'],
  ] as const
  const [implied, name] = owners.find(([, parameter]) => args[parameter] !== undefined) ?? []
  if (name && jump && jump !== implied) {
    throw new ParameterError(name, `${name} can only be used with jump: ${implied}, not ${jump}`)
  }
  return jump ?? implied
}

function tcpFlags({ tcp_flags }: IptablesArguments): string[] {
  const { flags = [], flags_set = [] } = tcp_flags ?? {}
  if (flags.length === 0 && flags_set.length === 0) return []
  if (flags.length === 0) throw missing('tcp_flags.flags', 'to say which flags to look at')
  return ['--tcp-flags', flags.join(','), flags_set.join(',') || 'NONE']
}

function connectionStates({ match, ctstate }: IptablesArguments): string[] {
  const states = ctstate.join(',')
  if (match.includes('conntrack')) return negatable('--ctstate', states)
  if (match.includes('state')) return negatable('--state', states)
  return extension('conntrack', negatable('--ctstate', states))
}

function ipset({ match_set, match_set_flags }: IptablesArguments): string[] {
  if (!match_set) return []
  if (!match_set_flags) throw missing('match_set_flags', 'with match_set')
  return [...negatable('--match-set', match_set), match_set_flags]
}

/**
 * A rule as iptables' arguments. The kernel compares a rule's extensions in order, so these are in the order in which
 * Ansible gives them, and each tool finds the other's rules.
 */
export function ruleWords(args: IptablesArguments, family: Family): string[] {
  const target = targetOf(args)
  const unlessLoaded = (name: string, words: string[]) => (args.match.includes(name) ? words : extension(name, words))
  return [
    negatable('-p', args.protocol),
    negatable('-s', args.source),
    negatable('-d', args.destination),
    args.match.flatMap((name) => plain('-m', name)),
    tcpFlags(args),
    plain('-j', target),
    plain('--gateway', target === 'TEE' ? args.gateway : undefined),
    plain('--log-prefix', args.log_prefix),
    plain('--log-level', args.log_level),
    plain('--to-destination', args.to_destination),
    extension('multiport', negatable('--dports', args.destination_ports.join(','))),
    plain('--to-source', args.to_source),
    plain('-g', args.goto),
    negatable('-i', args.in_interface),
    negatable('-o', args.out_interface),
    bare('-f', args.fragment),
    args.set_counters ? ['-c', ...args.set_counters] : [],
    negatable('--source-port', args.source_port),
    negatable('--destination-port', args.destination_port),
    plain('--to-ports', args.to_ports),
    plain('--set-dscp', args.set_dscp_mark),
    plain('--set-dscp-class', args.set_dscp_mark_class),
    bare('--syn', args.syn),
    connectionStates(args),
    unlessLoaded('iprange', [...negatable('--src-range', args.src_range), ...negatable('--dst-range', args.dst_range)]),
    unlessLoaded('set', ipset(args)),
    extension('limit', [...plain('--limit', args.limit), ...plain('--limit-burst', args.limit_burst)]),
    extension('owner', negatable('--uid-owner', args.uid_owner)),
    extension('owner', negatable('--gid-owner', args.gid_owner)),
    plain('-j', !target && args.reject_with ? 'REJECT' : undefined),
    plain('--reject-with', args.reject_with),
    negatable(family === 'ipv6' ? '--icmpv6-type' : '--icmp-type', args.icmp_type),
    extension('comment', plain('--comment', args.comment)),
  ].flat()
}
