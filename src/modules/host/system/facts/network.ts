import { sh } from '../../../../connection/script.ts'
import { unlessEmpty } from '../../../../core/lists.ts'
import type { Fields } from '../../../../core/value.ts'
import { rowsOf, wordsOf } from '../../shared/program-output.ts'
import { has } from '../../shared/survey.ts'
import type { Collector } from './collector.ts'

interface Interface {
  readonly device: string
  readonly link: Fields
  readonly ipv4: (Fields & { address: string })[]
  readonly ipv6: (Fields & { address: string })[]
}

const dotted = (bits: number) => [24, 16, 8, 0].map((shift) => (bits >>> shift) & 255).join('.')
const bitsOf = (address: string) => address.split('.').reduce((bits, part) => (bits << 8) | Number(part), 0)
const after = (word: string, text: string) => new RegExp(`(?:^|\\s)${word}:? (\\S+)`).exec(text)?.[1]

function ipv4Of(row: string) {
  const [address = '', written] = (after('inet', row) ?? '').split('/')
  // ifconfig gives the mask in hexadecimal.
  const prefix = Number(written ?? Math.clz32(~Number(after('netmask', row) ?? -1)))
  const mask = prefix === 0 ? 0 : -1 << (32 - prefix)
  const broadcast = after('(?:brd|broadcast)', row) ?? ''
  return { address, broadcast, netmask: dotted(mask), network: dotted(bitsOf(address) & mask), prefix: String(prefix) }
}

function ipv6Of(row: string) {
  const [address = '', prefix = after('prefixlen', row)] = (after('inet6', row) ?? '').split('/')
  return { address, prefix, scope: after('scope', row) }
}

/** Reads `ip address`, or BSD's `ifconfig`. */
function parseInterfaces(text: string): Interface[] {
  return text.split(/^(?=\S)/m).flatMap((block) => {
    const [, device, flags = ''] = /^(?:\d+: )?([^\s:@]+)\S*: (?:flags=\w+)?<(.*?)>/.exec(block) ?? []
    if (!device) return []
    const macaddress = after('(?:link/)?ether', block)
    const link = {
      macaddress,
      mtu: Number(after('mtu', block)),
      active: flags.split(',').includes('UP') && after('state', block) !== 'DOWN',
      promisc: flags.includes('PROMISC'),
      type: flags.includes('LOOPBACK') ? 'loopback' : macaddress ? 'ether' : 'unknown',
    }
    const rows = (family: string) => rowsOf(block).filter((row) => wordsOf(row)[0] === family)
    return { device, link, ipv4: rows('inet').map(ipv4Of), ipv6: rows('inet6').map(ipv6Of) }
  })
}

function defaultOf(route: string, family: 'ipv4' | 'ipv6', interfaces: readonly Interface[]): Fields {
  const device = after('(?:dev|interface)', route)
  const through = interfaces.find((each) => each.device === device)
  if (!through || through.link.type === 'loopback') return {}
  const source = through[family].find(({ address }) => address === after('src', route)) ?? through[family][0]
  const { macaddress, mtu, type } = through.link
  const alias = family === 'ipv4' ? device : undefined
  return { ...source, alias, gateway: after('(?:via|gateway)', route), interface: device, macaddress, mtu, type }
}

// Asking for the route to a public address reads the kernel's table and sends nothing.
const [PUBLIC_IPV4, PUBLIC_IPV6] = ['8.8.8.8', '2001:4860:4860::8888']

export const network: Collector = {
  subsets: ['network', 'interfaces', 'default_ipv4', 'default_ipv6', 'all_ipv4_addresses', 'all_ipv6_addresses'],
  probes: () => ({
    interfaces: sh`if ${has('ip')}; then ip address; elif [ ! -d /proc/net ]; then ifconfig -a; fi`,
    route4: sh`if ${has('ip')}; then ip -4 route get ${PUBLIC_IPV4}; elif [ ! -d /proc/net ]; then route -n get default; fi`,
    route6: sh`[ -r /proc/net/if_inet6 ] && while read -r _ _ _ scope _; do
  if [ "$scope" = 00 ]; then ip -6 route get ${PUBLIC_IPV6}; break; fi
done < /proc/net/if_inet6`,
  }),
  read(seen) {
    const interfaces = parseInterfaces(seen.output('interfaces'))
    const addresses = (family: 'ipv4' | 'ipv6') =>
      interfaces
        .flatMap((each) => each[family].map(({ address }) => address))
        .filter((each) => !/^(127\.|::1$)/.test(each))
    const described = interfaces.map(({ device, link, ipv4: [ipv4, ...others], ipv6 }) => [
      device.replaceAll('-', '_'),
      { device, ...link, ipv4, ipv4_secondaries: others[0] && others, ipv6: ipv6[0] && ipv6 },
    ])
    return {
      ...Object.fromEntries(described),
      interfaces: interfaces.map(({ device }) => device),
      default_ipv4: defaultOf(seen.output('route4'), 'ipv4', interfaces),
      default_ipv6: defaultOf(seen.output('route6'), 'ipv6', interfaces),
      all_ipv4_addresses: addresses('ipv4'),
      all_ipv6_addresses: addresses('ipv6'),
    }
  },
}

export const dns: Collector = {
  subsets: ['dns'],
  minimal: true,
  files: ['/etc/resolv.conf'],
  read(seen) {
    const rows = rowsOf(seen.file('/etc/resolv.conf') ?? '').map(wordsOf)
    const all = (keyword: string) => {
      const values = rows.filter(([first]) => first === keyword).flatMap((row) => row.slice(1))
      return unlessEmpty(values)
    }
    const options = all('options')?.map((each) => [each.split(':')[0], each.split(':')[1] ?? true])
    return {
      dns: {
        domain: all('domain')?.at(-1),
        nameservers: all('nameserver'),
        options: options && Object.fromEntries(options),
        search: all('search'),
      },
    }
  },
}
