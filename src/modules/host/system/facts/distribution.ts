import { sh } from '../../../../connection/script.ts'
import type { Fields } from '../../../../core/value.ts'
import { pairsOf, wordsOf } from '../../shared/program-output.ts'
import type { Collector, Seen } from './collector.ts'
import { UNAME, unameOf } from './platform.ts'

/** From os-release's ID to Ansible's distribution and family. */
const KNOWN = new Map<string, readonly [string, string]>([
  ['debian', ['Debian', 'Debian']],
  ['raspbian', ['Debian', 'Debian']],
  ['ubuntu', ['Ubuntu', 'Debian']],
  ['linuxmint', ['Linux Mint', 'Debian']],
  ['amzn', ['Amazon', 'RedHat']],
  ['rhel', ['RedHat', 'RedHat']],
  ['centos', ['CentOS', 'RedHat']],
  ['rocky', ['Rocky', 'RedHat']],
  ['almalinux', ['AlmaLinux', 'RedHat']],
  ['ol', ['OracleLinux', 'RedHat']],
  ['fedora', ['Fedora', 'RedHat']],
  ['sles', ['SLES', 'Suse']],
  ['opensuse-leap', ['openSUSE Leap', 'Suse']],
  ['alpine', ['Alpine', 'Alpine']],
  ['arch', ['Archlinux', 'Archlinux']],
])

function settingsIn(seen: Seen, path: string): Partial<Record<string, string>> {
  const pairs = [...pairsOf(seen.file(path) ?? '')]
  return Object.fromEntries(pairs.map(([key, value]) => [key, value.replace(/^(["'])(.*)\1$/, '$2')]))
}

function linux(seen: Seen): Fields {
  const os = settingsIn(seen, '/etc/os-release')
  const id = os.ID ?? ''
  const relative = wordsOf(os.ID_LIKE ?? '').find((like) => KNOWN.has(like))
  const [name = os.NAME ?? 'OtherLinux', family = KNOWN.get(relative ?? '')?.[1] ?? name] = KNOWN.get(id) ?? []
  const redHat = seen.file('/etc/redhat-release') ?? ''
  // Debian and CentOS keep their point release out of os-release.
  const finer = { Debian: seen.file('/etc/debian_version'), CentOS: redHat }[name]?.match(/\d+\.\d+/)?.[0]
  const version = finer ?? os.VERSION_ID ?? 'NA'
  const [major, minor] = version.split('.')
  const codename = os.VERSION_CODENAME ?? /\((.+)\)/.exec(os.VERSION ?? '')?.[1]
  return {
    distribution: name,
    distribution_version: version,
    distribution_major_version: major,
    distribution_minor_version: { Debian: minor, Amazon: minor ?? 'NA' }[name],
    distribution_release: redHat.startsWith('CentOS Stream') ? 'Stream' : (codename ?? 'NA'),
    distribution_file_parsed: true,
    distribution_file_path: redHat ? '/etc/redhat-release' : '/etc/os-release',
    distribution_file_variety: name === 'Amazon' ? name : family,
    os_family: family,
  }
}

export const distribution: Collector = {
  subsets: ['distribution', 'distribution_version', 'distribution_major_version', 'distribution_release', 'os_family'],
  minimal: true,
  files: ['/etc/os-release', '/etc/debian_version', '/etc/redhat-release'],
  probes: () => ({ ...UNAME, macVersion: sh`[ -x /usr/bin/sw_vers ] && sw_vers -productVersion` }),
  read(seen) {
    const { system, kernel } = unameOf(seen)
    if (system === 'Linux') return linux(seen)
    const version = seen.output('macVersion').trim() || kernel
    return {
      distribution: system === 'Darwin' ? 'MacOSX' : system,
      distribution_version: version,
      distribution_major_version: version.split('.')[0],
      distribution_release: kernel,
      os_family: system,
    }
  },
}

export const lsb: Collector = {
  subsets: ['lsb'],
  minimal: true,
  files: ['/etc/os-release', '/etc/lsb-release'],
  marks: ['/usr/bin/lsb_release'],
  read(seen) {
    // lsb_release is a slow script that reads these same two files.
    const own = settingsIn(seen, '/etc/lsb-release')
    const os = seen.exists('/usr/bin/lsb_release') ? settingsIn(seen, '/etc/os-release') : {}
    const release = own.DISTRIB_RELEASE ?? os.VERSION_ID
    return {
      lsb: {
        codename: own.DISTRIB_CODENAME ?? os.VERSION_CODENAME,
        description: own.DISTRIB_DESCRIPTION ?? os.PRETTY_NAME,
        id: own.DISTRIB_ID ?? os.NAME?.split(' ')[0],
        major_release: release?.split('.')[0],
        release,
      },
    }
  },
}
