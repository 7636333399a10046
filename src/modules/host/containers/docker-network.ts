import type { Fields } from '../../../core/value.ts'
import { applyChanges, type Change, hostModule } from '../../sdk/host-module.ts'
import { type Arguments, boolean, listOf, oneOf, record, text } from '../../sdk/params.ts'
import { COLLECTIONS, daemonParams, dockerChange, inspect, isId, post, posting } from './client.ts'
import type { Container, Network } from './container/inspection.ts'
import { covers, exactTexts, isRecord, options, shown } from './values.ts'

const address = () => text().unsetIfEmpty()

const addressRange = record({
  subnet: address(),
  iprange: address(),
  gateway: address(),
  aux_addresses: options(),
}).map((each) => ({
  Subnet: each.subnet,
  IPRange: each.iprange,
  Gateway: each.gateway,
  AuxiliaryAddresses: each.aux_addresses,
}))

const params = {
  name: text().required().aliases('network_name'),
  state: oneOf('present', 'absent').default('present'),
  driver: text()
    .unsetIfEmpty()
    .describe('`bridge` for a new network. An existing one is compared only if this is given.'),
  driver_options: options(),
  labels: exactTexts(),
  ipam_config: listOf(addressRange),
  ipam_driver: text().unsetIfEmpty(),
  ipam_driver_options: options(),
  enable_ipv4: boolean(),
  enable_ipv6: boolean(),
  internal: boolean(),
  attachable: boolean(),
  ingress: boolean(),
  scope: oneOf('local', 'global', 'swarm'),
  config_only: boolean(),
  config_from: text(),
  connected: listOf(text()).default([]).aliases('containers').describe('If it names any, all others are disconnected.'),
  appends: boolean().default(false).aliases('incremental'),
  force: boolean().default(false).describe('Recreate it on every run.'),
  ...daemonParams,
}
type Wanted = Arguments<typeof params>

const settingsOf = (wanted: Wanted) => ({
  Driver: wanted.driver,
  Options: wanted.driver_options,
  Labels: wanted.labels,
  IPAM: { Driver: wanted.ipam_driver, Options: wanted.ipam_driver_options, Config: wanted.ipam_config },
  EnableIPv4: wanted.enable_ipv4,
  EnableIPv6: wanted.enable_ipv6,
  Internal: wanted.internal,
  Attachable: wanted.attachable,
  Ingress: wanted.ingress,
  Scope: wanted.scope,
  ConfigOnly: wanted.config_only,
  ConfigFrom: wanted.config_from ? { Network: wanted.config_from } : undefined,
})

function matches(network: Network, wanted: Wanted): boolean {
  const { IPAM, ...others } = settingsOf(wanted)
  const ranges = isRecord(network.IPAM) ? [network.IPAM.Config].flat() : []
  const hasRange = (range: Fields) => ranges.some((each) => covers(each, range))
  // A daemon too old to know EnableIPv4 always has it.
  const found = { EnableIPv4: true, ...network }
  return covers(found, { ...others, IPAM: { ...IPAM, Config: undefined } }) && (IPAM.Config ?? []).every(hasRange)
}

/** A swarm's networks also list endpoints that are no containers. */
const membersOf = (network: Network | undefined) =>
  Object.entries(network?.Containers ?? {})
    .filter(([id]) => isId(id))
    .map(([id, { Name }]) => ({ id, name: Name }))
type Member = ReturnType<typeof membersOf>[number]

const isNamed = ({ id, name }: Member, given: string) => name === given || (isId(given) && id.startsWith(given))

const leaving = (wanted: Wanted, { id }: Member) =>
  dockerChange(wanted, 'network', 'disconnect', '--force', '--', wanted.name, id)

const removal = (wanted: Wanted, network: Network): Change[] => [
  ...membersOf(network).map((member) => leaving(wanted, member)),
  dockerChange(wanted, 'network', 'rm', network.Id),
]

const creation = (wanted: Wanted, settings: Fields) =>
  posting(wanted, '/networks/create', { ...settings, Name: wanted.name, CheckDuplicate: true })

/** Those that stay keep their aliases. If Docker refuses the new settings, the old network is put back. */
function recreation(wanted: Wanted, network: Network, staying: readonly Member[]): Change {
  return async (host) => {
    const members = membersOf(network)
    const found = await Promise.all(members.map(({ id }) => inspect<Container>(host, wanted, 'container', id)))
    const rejoin = async (these: readonly Member[], keys: readonly string[]) => {
      for (const member of these) {
        const had = found[members.findIndex(({ id }) => id === member.id)]?.NetworkSettings.Networks?.[network.Name]
        const EndpointConfig = Object.fromEntries(keys.map((key) => [key, had?.[key]]))
        const route = `/networks/${encodeURIComponent(wanted.name)}/connect`
        await post(host, wanted, route, { Container: member.id, EndpointConfig })
      }
    }
    await applyChanges(host, removal(wanted, network))
    try {
      await applyChanges(host, [creation(wanted, settingsOf(wanted))])
    } catch (error) {
      await applyChanges(host, [creation(wanted, network)])
      await rejoin(members, ['Aliases', 'Links', 'IPAMConfig'])
      throw error
    }
    await rejoin(staying, ['Aliases', 'Links'])
    return undefined
  }
}

export const dockerNetwork = hostModule({
  name: 'docker_network',
  collections: COLLECTIONS,
  summary: 'Create or remove a Docker network, and connect containers to it.',
  notes: [
    'A network that differs in something that the task gives is recreated, and its containers are connected again with their aliases. If Docker refuses the new one, the old one is put back.',
  ],
  params,

  observe: (host, wanted) => inspect<Network>(host, wanted, 'network', wanted.name),

  decide(wanted, network) {
    const settings = wanted.state === 'present' ? settingsOf(wanted) : undefined
    const had = network && Object.fromEntries(Object.keys(settingsOf(wanted)).map((key) => [key, network[key]]))
    const differences = [{ path: wanted.name, before: shown(had), after: shown(settings) }]
    if (!settings) return network ? { changes: removal(wanted, network), differences } : []

    const { connected, appends } = wanted
    const members = membersOf(network)
    const stays = (member: Member) => appends || connected.length === 0 || connected.some((it) => isNamed(member, it))
    const isKept = network && !wanted.force && matches(network, wanted)
    const making = network ? recreation(wanted, network, members.filter(stays)) : creation(wanted, settings)
    const changes = [
      ...(isKept ? members.filter((member) => !stays(member)).map((member) => leaving(wanted, member)) : [making]),
      ...connected
        .filter((given) => !members.some((member) => isNamed(member, given)))
        .map((given) => dockerChange(wanted, 'network', 'connect', '--', wanted.name, given)),
    ]
    const describe: Change = async (host) => ({ network: await inspect(host, wanted, 'network', wanted.name) })
    return {
      changes: changes.length > 0 ? [...changes, describe] : [],
      fields: { network: network ?? null },
      differences: isKept ? [] : differences,
    }
  },
})
