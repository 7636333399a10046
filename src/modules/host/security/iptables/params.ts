import { asBoolean } from '../../../../core/value.ts'
import { type Arguments, boolean, listOf, oneOf, record, text } from '../../../sdk/params.ts'
import { ParameterError } from '../../../sdk/read-arguments.ts'
import { matching } from '../parameters.ts'

/** Roles pass empty text for what a rule does not have. */
const value = () => text().map((given) => given.trim() || undefined)

/** Spaces count in it, and a leading `!` negates nothing. */
const prose = () => text().unsetIfEmpty()

const values = () => listOf(text().map((given) => given.trim())).default([])

const wholeNumber = () => matching(/^\d*$/, 'a whole number').map((given) => given || undefined)

const LOG_LEVELS = ['emerg', 'alert', 'crit', 'error', 'warning', 'notice', 'info', 'debug']

export const iptablesParams = {
  table: oneOf('filter', 'nat', 'mangle', 'raw', 'security').default('filter'),
  chain: value(),
  state: oneOf('present', 'absent').default('present'),
  action: oneOf('append', 'insert').default('append').describe('Where a new rule goes. An existing one is not moved.'),
  rule_num: wholeNumber().describe('The place for `action: insert`, counted from 1.'),
  ip_version: oneOf('ipv4', 'ipv6', 'both').default('ipv4'),
  chain_management: boolean()
    .default(false)
    .describe('Create the chain if it is missing. With `state: absent` and no rule, delete it.'),
  policy: oneOf('ACCEPT', 'DROP', 'QUEUE', 'RETURN').describe("Set a built-in chain's policy."),
  flush: boolean().default(false).describe('Delete all rules of the chain, or without `chain` of the table.'),
  wait: wholeNumber().describe('Seconds to wait for the xtables lock.'),
  numeric: boolean().default(false).describe('Either way, muster looks up no names when it lists rules.'),

  protocol: value(),
  source: value(),
  destination: value(),
  src_range: value(),
  dst_range: value(),
  source_port: value(),
  destination_port: value(),
  destination_ports: values(),
  in_interface: value(),
  out_interface: value(),
  match: values().describe('Extensions to load, such as `tcp`. Those that other parameters need are loaded anyway.'),
  ctstate: values(),
  syn: oneOf('ignore', 'match', 'negate').default('ignore'),
  tcp_flags: record({ flags: values(), flags_set: values() }),
  icmp_type: value(),
  fragment: value()
    .map((given, name) => {
      if (given === undefined || given === '!') return given && 'negate'
      const wanted = asBoolean(given)
      if (wanted === undefined) throw new ParameterError(name, `${name} must be true, false or "!", not "${given}"`)
      return wanted ? 'match' : undefined
    })
    .describe('True matches the second and later fragments of a packet, and `"!"` all else.'),
  match_set: value().describe('The name of an ipset.'),
  match_set_flags: oneOf('src', 'dst', 'src,dst', 'dst,src', 'src,src', 'dst,dst'),
  limit: value(),
  limit_burst: value(),
  uid_owner: value(),
  gid_owner: value(),
  comment: prose(),
  set_counters: matching(/^(\d+[\s,]+\d+)?$/, 'two numbers, of packets and of bytes').map((given) =>
    given.match(/\d+/g),
  ),

  jump: value(),
  goto: value(),
  reject_with: value().describe('Implies `jump: REJECT`.'),
  log_prefix: prose().describe('Implies `jump: LOG`.'),
  log_level: oneOf(...LOG_LEVELS.map((_, level) => String(level)), ...LOG_LEVELS),
  to_source: value(),
  to_destination: value(),
  to_ports: value(),
  gateway: value().describe('For `jump: TEE`.'),
  set_dscp_mark: value().describe('Implies `jump: DSCP`.'),
  set_dscp_mark_class: value(),
}

export type IptablesArguments = Arguments<typeof iptablesParams>
