// The shell text that turns new namespaces into a machine. It runs as their process 1, in the image's folder.

import { lstatSync, readdirSync, realpathSync, statSync } from 'node:fs'
import { homedir } from 'node:os'
import type { Image } from './image.ts'
import type { MachineKind } from './kind.ts'
import { SWITCH_USER } from './shims.ts'
import { BECOME_SYSTEMD } from './systemd.ts'

const DEVICES = { null: '1 3', zero: '1 5', full: '1 7', random: '1 8', urandom: '1 9', tty: '5 0' }

/** Needs no `ip`: the flags are IFF_UP and IFF_LOOPBACK. */
export const raiseLoopback = (sys: string) => `mount -t sysfs sysfs ${sys}; echo 9 > ${sys}/class/net/lo/flags`

// `cat` ends when the sandbox closes its stdin or dies, and takes the machine with it. The kernel reaps for it.
const BECOME_CAT = 'exec env --ignore-signal=CHLD cat'

const OWN_CGROUP = `echo 0 > "$CGROUP/machine/cgroup.procs"
mount -t tmpfs -o mode=755 tmpfs sys; mkdir -p sys/fs/cgroup
mount --bind "$CGROUP/machine" sys/fs/cgroup; mount -o remount,bind,ro sys`

/**
 * Prints the machine's process id, waits for a line while the sandbox finishes it from outside, and prints `up`.
 * systemd waits for a second line, until the machine has its name and its network.
 */
export function bootScript(image: Image, kind: MachineKind, withSystemd: boolean): string {
  const full = kind === 'full'
  const overlay = (path: string, lower: string) => {
    const layer = `disk/${path.replaceAll('/', '-')}-layer`
    const options = `lowerdir=${lower},upperdir=${layer}/upper,workdir=${layer}/work${full ? '' : ',userxattr'}`
    return `mkdir -p ${layer}/upper ${layer}/work; mount -t overlay -o ${options} overlay disk/root/${path}`
  }
  // Nodes of its own, because root could change the mode of the real ones through a bind mount.
  const device = ([name, numbers]: [string, string]) =>
    full ? `mknod -m 666 dev/${name} c ${numbers}` : `: > dev/${name}; mount --bind /dev/${name} dev/${name}`
  const announce = `echo $pid; read -r _; echo up; ${withSystemd ? `read -r _; ${BECOME_SYSTEMD}` : BECOME_CAT}`
  // A user namespace made last can neither undo the mounts that were made before it, nor mount the real cgroups.
  const lastNamespaces = [
    withSystemd ? 'unshare --cgroup' : '',
    full ? 'unshare --user --mount --uts --net --ipc --keep-caps' : '',
  ]

  return [
    'read -r pid _ < /proc/self/stat',
    'mount -t tmpfs -o mode=755,size=25% tmpfs disk; mkdir disk/root',
    overlay('', 'files'),
    ...image.borrowed.map((path) => overlay(path, `files/${path}:/${path}`)),
    'cd disk/root',
    '[ -z "$HIDDEN" ] || mount -t tmpfs tmpfs ".$HIDDEN"',
    'mount -t tmpfs -o mode=755 tmpfs dev; mkdir dev/pts; mkdir -m 1777 dev/shm',
    ...Object.entries(DEVICES).map(device),
    'mount -t devpts -o newinstance,ptmxmode=666 devpts dev/pts',
    'ln -s pts/ptmx /proc/self/fd dev; ln -s fd/0 dev/stdin; ln -s fd/1 dev/stdout; ln -s fd/2 dev/stderr',
    'mount -t proc proc proc',
    full ? sealProc() : `${raiseLoopback('sys')}; umount sys`,
    full ? `install -m 4755 "$(command -v setpriv)" .${SWITCH_USER}` : '',
    withSystemd ? OWN_CGROUP : '',
    'pivot_root . mnt; cd /; umount --lazy --no-mtab /mnt',
    `exec ${lastNamespaces.join(' ')} sh -ec "${announce}"`,
  ].join('\n')
}

/** A full machine's root is the real uid 0, which may write to all of /proc that is not about one process. */
function sealProc(): string {
  // Names first: asking for every entry's type fails if a process ends meanwhile.
  const named = readdirSync('/proc').filter((name) => /^[a-z][\w.-]*$/.test(name))
  const shared = named.filter((name) => !lstatSync(`/proc/${name}`).isSymbolicLink())
  const table = shared.map((name) => `proc/${name} proc/${name} none bind,ro`)
  return `printf '%s\\n' ${table.map((row) => `'${row}'`).join(' ')} > ../fstab; mount --all --fstab ../fstab`
}

/** The user's home, in the rare case that it lies in a folder that machines borrow. */
export function homeToHide(image: Image): string {
  const status = statSync(homedir(), { throwIfNoEntry: false })
  if (status?.uid !== process.getuid?.()) return ''
  const home = realpathSync(homedir())
  return image.borrowed.some((path) => home.startsWith(`/${path}/`)) ? home : ''
}
