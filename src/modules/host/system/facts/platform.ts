import { sh } from '../../../../connection/script.ts'
import type { Value } from '../../../../core/value.ts'
import { has, pairsOf, rowsOf, wordsOf } from '../../survey.ts'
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

export const serviceManager: Collector = {
  subsets: ['service_mgr', 'systemd'],
  minimal: true,
  files: ['/proc/1/comm'],
  marks: ['/run/systemd/system', '/sbin/openrc', '/etc/init.d', '/sbin/launchd'],
  probes: () => ({ systemd: sh`[ -d /run/systemd/system ] && systemctl --version` }),
  read(seen) {
    const [, version, features] = /^systemd (\d+).*\n(.*)/.exec(seen.output('systemd')) ?? []
    return { service_mgr: managerOf(seen), systemd: version && { version: Number(version), features } }
  },
}

function managerOf(seen: Seen): string {
  const first = seen.file('/proc/1/comm')
  if (first && first !== 'init' && !first.endsWith('sh')) return first
  if (seen.exists('/sbin/launchd')) return 'launchd'
  if (seen.exists('/run/systemd/system')) return 'systemd'
  if (seen.exists('/sbin/openrc')) return 'openrc'
  return seen.exists('/etc/init.d') ? 'sysvinit' : 'service'
}

export const commandLine: Collector = {
  subsets: ['cmdline'],
  minimal: true,
  files: ['/proc/cmdline'],
  read(seen) {
    const text = seen.file('/proc/cmdline')
    if (text === undefined) return {}
    const last = new Map<Value, Value>()
    const all = new Map<Value, Value>()
    for (const word of text.match(/(?:[^\s"]|"[^"]*")+/g) ?? []) {
      const [, key = '', value = true] = /^([^=]*)(?:=(.*))?$/.exec(word.replaceAll('"', '')) ?? []
      const earlier = all.get(key)
      last.set(key, value)
      all.set(key, earlier === undefined || value === true ? value : [earlier, value].flat())
    }
    return { cmdline: last, proc_cmdline: all }
  },
}

export const python: Collector = {
  subsets: ['python', 'python_version'],
  minimal: true,
  // Without the developer tools, macOS's python3 is a stub that opens a dialog.
  probes: () => ({
    python: sh`if [ ! -e /sbin/launchd ] || xcode-select -p >/dev/null; then
  for python in python3 /usr/libexec/platform-python python; do command -v $python && $python -V 2>&1 && break; done
fi`,
  }),
  read(seen) {
    const [, executable, ...parts] = /^(.+)\nPython (\d+)\.(\d+)\.(\d+)/m.exec(seen.output('python')) ?? []
    if (!executable) return {}
    const [major, minor, micro] = parts.map(Number)
    return {
      python_version: parts.join('.'),
      python: {
        executable,
        type: 'cpython',
        version: { major, minor, micro, releaselevel: 'final', serial: 0 },
        version_info: [major, minor, micro, 'final', 0],
      },
    }
  },
}

export const login: Collector = {
  subsets: ['user', 'user_id', 'user_uid', 'user_gid', 'user_gecos', 'user_dir', 'user_shell'].concat([
    'real_user_id',
    'effective_user_id',
    'effective_group_ids',
  ]),
  minimal: true,
  files: ['/proc/self/status'],
  probes: () => ({ login: sh`if ${has('getent')}; then getent passwd "\${LOGNAME:-$(id -u)}"; else id -P; fi` }),
  read(seen) {
    const entry = seen.output('login').trim().split(':')
    const [name, , uid, gid] = entry
    if (!name) return {}
    // BSD has three more columns in the middle.
    const [gecos, home, shell] = entry.slice(-3)
    const status = pairsOf(seen.file('/proc/self/status') ?? '', ':')
    const [realUser = uid, effectiveUser = uid] = wordsOf(status.get('Uid') ?? '')
    const [realGroup = gid, effectiveGroup = gid] = wordsOf(status.get('Gid') ?? '')
    return {
      user_id: name,
      user_uid: Number(uid),
      user_gid: Number(gid),
      user_gecos: gecos,
      user_dir: home,
      user_shell: shell,
      real_user_id: Number(realUser),
      effective_user_id: Number(effectiveUser),
      real_group_id: Number(realGroup),
      effective_group_id: Number(effectiveGroup),
    }
  },
}

export const environment: Collector = {
  subsets: ['env'],
  minimal: true,
  probes: () => ({ environment: sh`PATH=$LOGIN_PATH /usr/bin/env -0 || env` }),
  read(seen) {
    const text = seen.output('environment')
    const entries = text.split(text.includes('\0') ? '\0' : '\n').map((entry) => /^([^=]+)=(.*)$/s.exec(entry))
    return { env: new Map(entries.flatMap((entry) => (entry ? [[entry[1] ?? '', entry[2] ?? '']] : []))) }
  },
}
