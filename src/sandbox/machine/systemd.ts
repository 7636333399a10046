// systemd as a machine's process 1, with only the units that a rehearsal needs.
import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { requireCgroups } from './cgroup.ts'
import type { Namespaces } from './namespaces.ts'
import { runScript } from './run-script.ts'

const HOME = ['/usr/lib/systemd', '/lib/systemd'].find((folder) => existsSync(`${folder}/systemd`))

export const BECOME_SYSTEMD = `exec env -i container=other ${HOME}/systemd --unit=multi-user.target`

const NEEDED = /^(systemd-journald(-dev-log)?\.|systemd-tmpfiles-setup\.|dbus\.socket)/
/** Process 1 holds the disk, so nothing may end it. */
const ENDINGS = ['reboot', 'poweroff', 'halt', 'kexec', 'exit', 'soft-reboot'].map((name) => `${name}.target`)

const FILES = {
  'system/switched-off.target': '[Unit]\nDefaultDependencies=no\nRequires=sysinit.target\nAllowIsolate=yes\n',
  'system.conf.d/sandbox.conf': '[Manager]\nDefaultTimeoutStopSec=10\n',
}

/** Writes to the image's /etc/systemd. A link to /dev/null in a `.wants` folder leaves the unit free to be started. */
export function trimBoot(folder: string): void {
  if (!HOME) return
  const namesIn = (path: string) => (existsSync(join(HOME, path)) ? readdirSync(join(HOME, path)) : [])
  const wanted = namesIn('system')
    .filter((name) => name.endsWith('.target.wants'))
    .flatMap((wants) =>
      namesIn(`system/${wants}`).flatMap((unit) => (NEEDED.test(unit) ? [] : `system/${wants}/${unit}`)),
    )
  const generators = namesIn('system-generators').filter((name) =>
    /^(systemd-(?!sysv)|cloud-init|netplan|snapd)/.test(name),
  )
  const placeOf = (path: string) => {
    mkdirSync(dirname(join(folder, path)), { recursive: true })
    return join(folder, path)
  }
  const masked = [
    ...wanted,
    ...ENDINGS.map((name) => `system/${name}`),
    ...generators.map((name) => `system-generators/${name}`),
  ]
  for (const path of masked) symlinkSync('/dev/null', placeOf(path))
  for (const [path, text] of Object.entries(FILES)) writeFileSync(placeOf(path), text)
}

/** D-Bus would change to a user that a single-user machine cannot have. */
export function keepBusAsRoot(files: string): void {
  const settings = '/usr/share/dbus-1/system.conf'
  if (!existsSync(settings)) return
  mkdirSync(dirname(join(files, settings)), { recursive: true })
  writeFileSync(join(files, settings), readFileSync(settings, 'utf8').replace(/<user>.*<\/user>/, ''))
}

const WATCHERS_OF_A_MACHINE = 6

/** How many machines can have it, or throws why none can. Their inotify instances count as the user's: half stay free. */
export function roomForSystemd(): number {
  if (!HOME) throw new Error('this computer has no systemd')
  requireCgroups()
  return Math.floor(Number(readFileSync('/proc/sys/fs/inotify/max_user_instances', 'utf8')) / 2 / WATCHERS_OF_A_MACHINE)
}

const AWAIT_BOOT = `
until [ -S /run/systemd/private ]; do sleep 0.02; done
state=$(systemctl is-system-running --wait)
[ "$state" = running ] || [ "$state" = degraded ] || { echo "it is $state" >&2; exit 1; }
`

export const awaitBoot = (machine: Namespaces) => runScript(machine, 'timeout 60 sh -c "$1"', [AWAIT_BOOT])
export const stopServices = (machine: Namespaces) =>
  runScript(machine, 'timeout 30 systemctl isolate switched-off.target || :')
export const startServices = (machine: Namespaces) => runScript(machine, 'systemctl --no-block start multi-user.target')
