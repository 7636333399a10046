import { sh } from '../../../../connection/script.ts'
import type { Collector, Seen } from './collector.ts'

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
