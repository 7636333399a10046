import { join } from 'node:path'
import { distributionSources, download, ownSuite } from '../tools/apt.ts'
import { cached, outputOf, Unavailable } from '../tools/cache.ts'
import { debianPrograms } from '../tools.ts'

export const LOGIN_USERS = ['ubuntu', 'ec2-user', 'admin']

const PACKAGES = `acl bzip2 ca-certificates cron curl dbus git gpg gpg-agent iproute2 openssh-server procps python3
  python3-apt rsync sudo systemd systemd-container systemd-sysv tzdata unzip xz-utils zip`.split(/\s+/)

const DPKG_OPTIONS = ['force-unsafe-io', 'path-exclude=/usr/share/doc/*', 'path-exclude=/usr/share/locale/*']

// Timers and first-boot units would only make tests slow and unsteady, and sshd is started for each connection.
const PREPARE = `
for user in ${LOGIN_USERS.join(' ')}; do
  useradd --create-home --shell /bin/bash --password '*' "$user"
  echo "$user ALL=(ALL) NOPASSWD:ALL" >> /etc/sudoers.d/login-users
done
chmod 440 /etc/sudoers.d/login-users
rm -f /etc/ssh/ssh_host_* /etc/systemd/system/timers.target.wants/* /etc/apt/sources.list /etc/apt/sources.list.d/*
systemctl disable ssh.service
systemctl mask console-getty.service systemd-logind.service
: > /etc/resolv.conf
: > /etc/machine-id
`

// As on Ubuntu 26.04, sudo-rs and uutils take the places of sudo and of GNU's programs. cloud-init waits for a test to
// start it. It reads only a seed on the disk, so it never tries a metadata address, and it leaves the network alone.
const PREPARE_MODERN = `
printf '%s\\n' 'datasource_list: [NoCloud]' 'network: {config: disabled}' > /etc/cloud/cloud.cfg.d/99-test.cfg
touch /etc/cloud/cloud-init.disabled
chmod 4755 /usr/lib/cargo/bin/sudo
mkdir /usr/lib/gnu
for program in /usr/lib/cargo/bin/sudo /usr/lib/cargo/bin/coreutils/*; do
  for folder in /usr/bin /usr/sbin; do
    [ -e "$folder/\${program##*/}" ] || continue
    busybox mv "$folder/\${program##*/}" /usr/lib/gnu/
    busybox ln -s "$program" "$folder/"
  done
done
`

const SYSTEMS = {
  /** The release that this machine runs. */
  usual: { suite: undefined, packages: PACKAGES, prepare: PREPARE },
  'Debian 13': {
    suite: 'trixie',
    packages: [...PACKAGES, 'busybox', 'cloud-init', 'rust-coreutils', 'sudo-rs'],
    prepare: PREPARE + PREPARE_MODERN,
  },
}

export type System = keyof typeof SYSTEMS

export async function debianRoot(system: System = 'usual') {
  if (process.platform !== 'linux' || process.getuid?.() !== 0) throw new Unavailable('they need root on Linux')
  const { suite, packages, prepare } = SYSTEMS[system]
  const folder = await cached('root', [packages, DPKG_OPTIONS, prepare], async (folder) => {
    const [tools, sources] = await Promise.all([debianPrograms('mmdebstrap'), distributionSources(suite)])
    const options = ['--variant=apt', `--include=${packages}`, ...DPKG_OPTIONS.map((option) => `--dpkgopt=${option}`)]
    const hook = '--customize-hook=chroot "$1" sh -ec "$PREPARE"'
    // In a mount namespace, so that an interrupted build leaves nothing mounted in the cache.
    const command = [tools.path('mmdebstrap'), ...options, hook, suite ?? ownSuite(), join(folder, 'root'), ...sources]
    await outputOf('unshare', ['--mount', '--uts', ...command], { ...tools.env, PREPARE: prepare })
  })
  return join(folder, 'root')
}

/** A folder of .deb files: `packages`, and whatever they need that the root lacks. */
export async function packageFiles(packages: string[], system: System = 'usual') {
  const root = await debianRoot(system)
  return cached('debs', [root, packages.toSorted()], (folder) =>
    download(packages, folder, root, SYSTEMS[system].suite),
  )
}

const INSTALL = `
mkdir "$LAYER/scratch"
mount -t tmpfs tmpfs "$LAYER/scratch"
cd "$LAYER/scratch"
mkdir upper work root
mount -t overlay overlay -o "lowerdir=$ROOT,upperdir=upper,workdir=work" root
mount -t proc -o ro proc root/proc
mount -t tmpfs tmpfs root/tmp
mount --bind -o ro "$DEBS" root/mnt
printf '#!/bin/sh\\nexit 101\\n' > root/usr/sbin/policy-rc.d
chmod +x root/usr/sbin/policy-rc.d
path=/usr/lib/gnu:/usr/sbin:/usr/bin
env -i PATH=$path DEBIAN_FRONTEND=noninteractive chroot root sh -c "apt-get install -o DPkg::Path=$path --yes /mnt/*.deb"
rm root/usr/sbin/policy-rc.d
umount -R root
cp -a upper "$LAYER/root"
`

/** A layer that holds `packages`, installed with no network and no service started, and with GNU's programs. */
export async function packageLayer(packages: string[], system: System = 'usual') {
  const [ROOT, DEBS] = [await debianRoot(system), await packageFiles(packages, system)]
  const apart = ['--mount', '--net', '--uts', '--ipc', '--pid', '--fork', '--kill-child']
  const install = (LAYER: string) => outputOf('unshare', [...apart, 'sh', '-ec', INSTALL], { ROOT, DEBS, LAYER })
  return join(await cached('layer', [DEBS, INSTALL], install), 'root')
}
