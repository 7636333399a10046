import { sh } from '../../../../connection/script.ts'
import { rowsOf, wordsOf } from '../../shared/program-output.ts'
import type { Collector, Seen } from './collector.ts'

export const UNAME = { uname: sh`uname -snrvm` }

export function unameOf(seen: Seen) {
  const [, system = '', nodename = '', kernel = '', version = '', machine = ''] =
    /^(\S+) (\S+) (\S+) (.*) (\S+)$/m.exec(seen.output('uname')) ?? []
  return { system, nodename, kernel, version, machine }
}

// DNS is asked only for a name that /etc/hosts lacks, and gets two seconds.
const CANONICAL_NAME = sh`if [ -r /proc/sys/kernel/hostname ]; then
  read -r own < /proc/sys/kernel/hostname; listed=
  [ -r /etc/hosts ] && while read -r address names; do
    case $address in '#'*) continue ;; esac
    for name in $names; do [ "$name" = "$own" ] && listed=1; done
  done < /etc/hosts
  [ "$listed" ] || RES_OPTIONS='timeout:1 attempts:1' timeout 2 getent ahostsv4 "$own"
fi`

/** The first name with a dot among those of the host's own address. */
export function fullName(nodename: string, hostsFile: string, resolved: string): string {
  const entries = rowsOf(hostsFile).map((row) => wordsOf(row.replace(/#.*/, '')))
  const address = entries.find(([, ...names]) => names.includes(nodename))?.[0]
  const names = address ? entries.find(([first]) => first === address)?.slice(1) : wordsOf(resolved).slice(2, 3)
  return names?.find((name) => name.includes('.')) ?? names?.[0] ?? nodename
}

export const platform: Collector = {
  subsets: ['platform', 'system', 'kernel', 'kernel_version', 'machine', 'machine_id', 'architecture'],
  minimal: true,
  files: ['/etc/machine-id', '/etc/hosts'],
  probes: () => ({ ...UNAME, canonicalName: CANONICAL_NAME }),
  read(seen) {
    const { system, nodename, kernel, version, machine } = unameOf(seen)
    const fqdn = fullName(nodename, seen.file('/etc/hosts') ?? '', seen.output('canonicalName'))
    const architecture = /^i[3-6]86$/.test(machine) ? 'i386' : machine
    return {
      system,
      kernel,
      kernel_version: version,
      machine,
      architecture,
      userspace_architecture: ['x86_64', 'i386'].includes(architecture) ? architecture : undefined,
      userspace_bits: /64|s390x/.test(machine) ? '64' : '32',
      nodename,
      hostname: nodename.split('.')[0],
      fqdn,
      domain: fqdn.split('.').slice(1).join('.'),
      machine_id: seen.file('/etc/machine-id'),
    }
  },
}
