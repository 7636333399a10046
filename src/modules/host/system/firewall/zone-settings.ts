import { type Arguments, boolean, integer, listOf, oneOf, record, text } from '../../../sdk/params.ts'
import { atMostOne, ParameterError } from '../../../sdk/read-arguments.ts'

const forwarding = record({
  port: text().required(),
  proto: text().required(),
  toport: text().required(),
  toaddr: text(),
})

export const firewalldParams = {
  state: oneOf('enabled', 'disabled', 'present', 'absent')
    .required()
    .describe('`present` and `absent` are for a zone itself, or its `target`.'),
  zone: text(),
  service: text(),
  port: text().describe('Such as `443/tcp` or `8000-8010/udp`.'),
  protocol: text(),
  source: text(),
  interface: text(),
  rich_rule: text(),
  icmp_block: text(),
  port_forward: listOf(forwarding),
  masquerade: boolean(),
  forward: boolean(),
  icmp_block_inversion: boolean(),
  target: oneOf('default', 'ACCEPT', 'DROP', '%%REJECT%%'),
  permanent: boolean().default(false),
  immediate: boolean().default(false).describe('With `permanent`, change the running firewall too.'),
  offline: boolean().default(false).describe('With `permanent`, drop `immediate` if firewalld is not running.'),
  timeout: integer().default(0).describe('Seconds until a setting of the running firewall ends.'),
}

export type FirewalldArguments = Arguments<typeof firewalldParams>

/** One thing to set, in the words of firewall-cmd. */
export interface Setting {
  /** Succeeds if the thing is there. */
  readonly query: string
  readonly add: string
  readonly remove: string
  readonly wanted: boolean
  /** It belongs to no zone. */
  readonly global?: boolean
  readonly onlyPermanent?: boolean
}

const VALUED = ['service', 'port', 'protocol', 'source', 'interface', 'rich_rule', 'icmp_block'] as const
const SWITCHES = ['masquerade', 'forward', 'icmp_block_inversion'] as const

function inZone(what: string, wanted: boolean): Setting {
  // An interface can be in one zone only, so it is moved.
  const add = what.startsWith('interface=') ? 'change' : 'add'
  return { query: `--query-${what}`, add: `--${add}-${what}`, remove: `--remove-${what}`, wanted }
}

export function settingOf(args: FirewalldArguments): Setting {
  const { state, zone, target, port_forward } = args
  atMostOne(args, ...VALUED, ...SWITCHES, 'port_forward', 'target')
  const on = state === 'enabled' || state === 'present'
  const option = (name: string) => name.replaceAll('_', '-')
  if (target !== undefined) {
    const set = `--set-target=${on ? target : 'default'}`
    return { query: '--get-target', add: set, remove: set, wanted: true, onlyPermanent: true }
  }
  const valued = VALUED.find((name) => args[name] !== undefined)
  const toggled = SWITCHES.find((name) => args[name] !== undefined)
  if (!valued && !toggled && !port_forward) {
    if (zone === undefined) throw new ParameterError('zone', 'name a zone, or something to set in one')
    const [query, add, remove] = [`--info-zone=${zone}`, `--new-zone=${zone}`, `--delete-zone=${zone}`]
    return { query, add, remove, wanted: on, global: true, onlyPermanent: true }
  }
  if (state === 'present' || state === 'absent') {
    throw new ParameterError('state', `state: ${state} is only for a zone`, 'Use enabled or disabled.')
  }
  if (valued) return inZone(`${option(valued)}=${args[valued]?.trim()}`, on)
  if (toggled) return inZone(option(toggled), args[toggled] === on)
  const [rule, another] = port_forward ?? []
  if (!rule || another) throw new ParameterError('port_forward', 'port_forward takes a list of exactly one rule')
  const address = rule.toaddr ? `:toaddr=${rule.toaddr}` : ''
  return inZone(`forward-port=port=${rule.port}:proto=${rule.proto}:toport=${rule.toport}${address}`, on)
}
