import { type Arguments, boolean, integer, oneOf, refused, text } from '../../../sdk/params.ts'
import { atMostOne, ParameterError } from '../../../sdk/read-arguments.ts'

export const ufwParams = {
  state: oneOf('enabled', 'disabled', 'reloaded', 'reset'),
  default: oneOf('allow', 'deny', 'reject').aliases('policy'),
  logging: oneOf('on', 'off', 'low', 'medium', 'high', 'full'),
  rule: oneOf('allow', 'deny', 'limit', 'reject'),
  direction: oneOf('in', 'incoming', 'out', 'outgoing', 'routed'),
  interface: text().aliases('if'),
  interface_in: text().aliases('if_in'),
  interface_out: text().aliases('if_out'),
  from_ip: text().default('any').aliases('from', 'src'),
  from_port: text(),
  to_ip: text().default('any').aliases('dest', 'to'),
  to_port: text().aliases('port'),
  proto: oneOf('any', 'tcp', 'udp', 'ipv6', 'esp', 'ah', 'gre', 'igmp', 'vrrp').aliases('protocol'),
  name: text().aliases('app').describe('An application profile.'),
  comment: text(),
  log: boolean().default(false),
  route: boolean().default(false).describe('The rule is for forwarded packets.'),
  delete: boolean().default(false),
  insert: integer().describe("The rule's place, from 1."),
  insert_relative_to: refused('Give insert the place in `ufw status numbered`.', 'zero'),
}

export type UfwArguments = Arguments<typeof ufwParams>

const pair = (word: string, value: string | undefined) => (value ? [word, value] : [])

/** `ruleCount` is how many rules there are: a place beyond them means the end. */
export function ruleWords(args: UfwArguments, ruleCount: number): string[] {
  const { rule = '', direction, insert, route } = args
  atMostOne(args, 'name', 'proto')
  atMostOne(args, 'direction', 'interface_in')
  atMostOne(args, 'direction', 'interface_out')
  if (args.interface && !direction) throw new ParameterError('interface', 'interface needs a direction')
  if (direction === 'routed') {
    throw new ParameterError('direction', 'a rule goes in or out', 'For forwarding, set route.')
  }
  if (args.interface_in && args.interface_out && !route) {
    throw new ParameterError('interface_out', 'only a rule with route: true can have two interfaces')
  }
  const place = insert !== undefined && insert <= ruleCount ? String(insert) : undefined
  return [
    ...(route ? ['route'] : []),
    ...(args.delete ? ['delete'] : pair('insert', place)),
    rule,
    ...(direction ? [direction.startsWith('in') ? 'in' : 'out', ...pair('on', args.interface)] : []),
    ...(args.interface_in ? ['in', 'on', args.interface_in] : []),
    ...(args.interface_out ? ['out', 'on', args.interface_out] : []),
    ...(args.log ? ['log'] : []),
    ...[
      pair('from', args.from_ip),
      pair('port', args.from_port),
      pair('to', args.to_ip),
      pair('port', args.to_port),
    ].flat(),
    ...[pair('proto', args.proto), pair('app', args.name), pair('comment', args.comment)].flat(),
  ]
}

const CHAINS = { in: 'INPUT', incoming: 'INPUT', out: 'OUTPUT', outgoing: 'OUTPUT', routed: 'FORWARD' }
const TARGETS = { allow: 'ACCEPT', deny: 'DROP', reject: 'REJECT' }

/** The commands for all but the rule. `settings` are those of /etc/default/ufw and ufw.conf. */
export function settingCommands(args: UfwArguments, settings: ReadonlyMap<string, string>, active: boolean) {
  const { state, default: policy, direction = 'incoming', logging } = args
  const level = settings.get('LOGLEVEL')
  const toward = direction === 'in' ? 'incoming' : direction === 'out' ? 'outgoing' : direction
  const newPolicy = policy && settings.get(`DEFAULT_${CHAINS[direction]}_POLICY`) !== TARGETS[policy]
  const newLevel = logging && (logging === 'on' ? level === 'off' : level !== logging)
  const reset = state === 'reset'
  const switches = { enabled: !active && 'enable', disabled: active && 'disable', reloaded: 'reload', reset: false }
  const last = state && switches[state]
  return {
    before: [
      ...(reset ? [['-f', 'reset']] : []),
      ...(policy && (newPolicy || reset) ? [['default', policy, toward]] : []),
      ...(logging && (newLevel || reset) ? [['logging', logging]] : []),
    ],
    // After the rule, which may be the one that keeps SSH open.
    after: typeof last === 'string' ? [['-f', last]] : [],
  }
}
