import type { Collector } from './collector.ts'

const MANAGERS = [
  ['/usr/bin/dnf5', 'dnf5'],
  ['/usr/bin/dnf', 'dnf'],
  ['/usr/bin/yum', 'yum'],
  ['/usr/bin/zypper', 'zypper'],
  ['/usr/bin/pacman', 'pacman'],
  ['/sbin/apk', 'apk'],
  ['/opt/homebrew/bin/brew', 'homebrew'],
  ['/usr/local/bin/brew', 'homebrew'],
  ['/usr/bin/apt-get', 'apt'],
] as const

export const packageManager: Collector = {
  subsets: ['pkg_mgr'],
  minimal: true,
  marks: ['/etc/debian_version', ...MANAGERS.map(([path]) => path)],
  read(seen) {
    // Debian ships dnf too, but not to manage itself.
    if (seen.exists('/etc/debian_version')) return { pkg_mgr: 'apt' }
    return { pkg_mgr: MANAGERS.find(([path]) => seen.exists(path))?.[1] ?? 'unknown' }
  },
}
