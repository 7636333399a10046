// What every machine starts from: the real machine's programs, with an /etc that holds nothing private.

import {
  chmodSync,
  copyFileSync,
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  rmSync,
  symlinkSync,
  utimesSync,
  writeFileSync,
} from 'node:fs'
import { dirname, join } from 'node:path'
import { PROXY_URL } from '../network/gateway.ts'
import type { MachineKind } from './kind.ts'
import { SHIMS } from './shims.ts'
import { keepBusAsRoot, trimBoot } from './systemd.ts'

export interface Image {
  /** Holds `files`, the image's own layer, and `disk`, where each machine mounts its own. */
  readonly folder: string
  /** Folders of the real machine that show through, such as `usr`. */
  readonly borrowed: readonly string[]
}

const BORROWED = ['usr', 'bin', 'sbin', 'lib', 'lib32', 'lib64', 'libx32', 'var/lib/dpkg', 'var/lib/rpm']

// Those under /usr are here because a single-user machine can write only in folders of its own layer.
const FOLDERS = `boot dev home media mnt opt proc root run/lock srv sys tmp etc/cron.d etc/skel etc/sudoers.d
  usr/lib/muster-sandbox usr/local/bin usr/local/etc usr/local/lib usr/local/sbin usr/local/share usr/local/src
  usr/sbin usr/share var/cache/apt/archives/partial var/lib/apt/lists/partial var/lib/cloud/instance var/log var/mail
  var/spool/cron/crontabs var/tmp var/cache/debconf var/lib/systemd var/lib/ucf var/lib/pam var/log/apt
  var/lib/apt/periodic`.split(/\s+/)

const MODES = { root: 0o700, tmp: 0o1777, 'var/tmp': 0o1777, 'run/lock': 0o1777 }

/** What says who and where the real machine is, and what it runs. */
const PERSONAL =
  /^\/etc\/((passwd|group|g?shadow|sub[ug]id)-?|host(s|name)|(fs|m|crypt)tab|machine-id|resolv\.conf|nsswitch\.conf|environment|profile\.d|sudoers.*|ssh\/ssh_host_.*|\.git|rc[0-6S]\.d\/.*|systemd\/system(\.conf\.d|-generators)?\/.*)$/

/** As on Ubuntu. Without it, `cache_valid_time` would take the lists for fresh after an update that failed. */
const APT_STAMP = 'var/lib/apt/periodic/update-success-stamp'

/** apt always asks the proxy, which says so if there is no internet. */
const APT_SETTINGS = `Acquire::http::Proxy "${PROXY_URL}";
Acquire::https::Proxy "${PROXY_URL}";
APT::Update::Post-Invoke-Success { "! ls /var/lib/apt/lists | grep -q _Packages || touch /${APT_STAMP}"; };
`

const LONG_AGO = new Date('2020-01-01')
const FIRST_ORDINARY_ID = 1000
const NOBODY = 65534

export function buildImage(folder: string, kind: MachineKind): Image {
  const files = join(folder, 'files')
  rmSync(folder, { recursive: true, force: true })
  mkdirSync(join(folder, 'disk'), { recursive: true })
  mkdirSync(files)
  copyPublic('/etc', join(files, 'etc'))

  const present = BORROWED.filter((path) => existsSync(`/${path}`))
  const links = present.filter((path) => lstatSync(`/${path}`).isSymbolicLink())
  const borrowed = present.filter((path) => !links.includes(path))
  for (const path of [...FOLDERS, ...borrowed, 'etc/profile.d']) mkdirSync(join(files, path), { recursive: true })
  for (const path of links) symlinkSync(readlinkSync(`/${path}`), join(files, path))
  for (const [path, mode] of Object.entries(MODES)) chmodSync(join(files, path), mode)
  writeFileSync(join(files, APT_STAMP), '')
  utimesSync(join(files, APT_STAMP), LONG_AGO, LONG_AGO)
  symlinkSync('/run', join(files, 'var/run'))
  symlinkSync('/proc/self/mounts', join(files, 'etc/mtab'))

  for (const [path, text] of Object.entries(generatedEtc())) writeFileSync(join(files, 'etc', path), text)
  chmodSync(join(files, 'etc/shadow'), 0o600)
  for (const [path, text] of Object.entries(SHIMS)) {
    mkdirSync(dirname(join(files, path)), { recursive: true })
    writeFileSync(join(files, path), text, { mode: 0o755 })
  }
  trimBoot(join(files, 'etc/systemd'))
  if (kind === 'single-user') keepBusAsRoot(files)
  if (existsSync(join(files, 'etc/apt/apt.conf.d')))
    writeFileSync(join(files, 'etc/apt/apt.conf.d/zz-sandbox'), APT_SETTINGS)
  return { folder, borrowed }
}

/** Copies only what every user of the real machine may read. */
function copyPublic(from: string, to: string): void {
  const status = lstatSync(from, { throwIfNoEntry: false })
  if (!status || PERSONAL.test(from)) return
  if (status.isSymbolicLink()) symlinkSync(readlinkSync(from), to)
  else if (status.isFile() && status.mode & 0o004) copyFileSync(from, to)
  else if (status.isDirectory() && (status.mode & 0o005) === 0o005) {
    mkdirSync(to)
    for (const name of readdirSync(from)) copyPublic(join(from, name), join(to, name))
  }
}

function systemAccounts(file: string): string[][] {
  const rows = readFileSync(file, 'utf8').split('\n')
  return rows.map((row) => row.split(':')).filter(([, , id]) => Number(id) < FIRST_ORDINARY_ID || Number(id) === NOBODY)
}

function generatedEtc(): Record<string, string> {
  const lines = (rows: string[]) => rows.map((row) => `${row}\n`).join('')
  const users = systemAccounts('/etc/passwd')
  return {
    passwd: lines(users.map(([name, , ...rest]) => [name, 'x', ...rest].join(':'))),
    shadow: lines(users.map(([name]) => `${name}:*:19000:0:99999:7:::`)),
    group: lines(systemAccounts('/etc/group').map(([name, , id]) => `${name}:x:${id}:`)),
    'nsswitch.conf': lines(
      ['passwd', 'group', 'shadow', 'hosts', 'services', 'protocols'].map((kind) => `${kind}: files`),
    ),
    sudoers: lines(['root ALL=(ALL:ALL) ALL', '@includedir /etc/sudoers.d']),
    'resolv.conf': '',
    environment: '',
    fstab: '',
  }
}
