// The systems whose files and tasks count: Debian's and Red Hat's families.

/** The facts that tell one system from another, without `ansible_`. */
export type System = Readonly<Record<'system' | 'os_family' | 'distribution' | 'pkg_mgr', string>>

const family = (os_family: string, pkg_mgr: string, ...distributions: string[]): System[] =>
  distributions.map((distribution) => ({ system: 'Linux', os_family, distribution, pkg_mgr }))

export const SYSTEMS: readonly System[] = [
  ...family('Debian', 'apt', 'Debian', 'Ubuntu', 'Linux Mint', 'Kali'),
  ...family('RedHat', 'dnf', 'RedHat', 'CentOS', 'Rocky', 'AlmaLinux', 'OracleLinux', 'Fedora', 'Amazon'),
  ...family('RedHat', 'yum', 'RedHat', 'CentOS', 'OracleLinux', 'Amazon'),
  ...family('RedHat', 'dnf5', 'Fedora'),
]

export const isSystemFact = (name: string): name is keyof System => Object.hasOwn(SYSTEMS[0] ?? {}, name)

const words = (text: string) => new Set(text.split(/\s+/))

const OTHER_SYSTEMS = words(`windows win win32nt darwin mac macos macosx osx homebrew bsd freebsd openbsd netbsd
  dragonfly dragonflybsd solaris sunos smartos illumos omnios aix hpux archlinux manjaro pacman alpine apk suse opensuse
  sles sled zypper gentoo funtoo portage slackware void nixos openwrt clearlinux mandrake altlinux`)

/** `not` and its kin are as in `not-windows.yml`. */
const OUR_SYSTEMS = words('debian ubuntu redhat rhel el centos rocky almalinux fedora amazon apt yum dnf not non no')

/** Whether a path within a role or project says that it is for other systems only. */
export function namesOtherSystem(path: string): boolean {
  const parts = path.split(/[^A-Za-z\d]+/)
  const has = (names: Set<string>) =>
    parts.some((part) => [part, part.replace(/\d+$/, '')].some((word) => names.has(word.toLowerCase())))
  // In small letters and among other words, "arch" is more often the processor's.
  const isArch = parts.includes('Arch') || /(^|\/|\b(setup|install)[-_])arch\.\w+$/.test(path)
  return (isArch || has(OTHER_SYSTEMS)) && !has(OUR_SYSTEMS)
}

const OTHER_MODULES =
  /^(?:(?:ansible|community)\.windows|chocolatey|microsoft)\.|(?:^|\.)(?:win_\w+|homebrew\w*|macports|osx_defaults|launchd|mas|pkgng|pkgin|portinstall|sysrc|openbsd_pkg|syspatch|pkg5\w*|pkgutil|svr4pkg|solaris_zone|aix_\w+|installp|pacman\w*|aur|apk|zypper\w*|portage|layman|slackpkg|xbps|opkg|swupd|urpmi)$/

export const isOtherSystemsModule = (name: string): boolean => OTHER_MODULES.test(name)
