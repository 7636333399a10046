// Everything that the tests fetch, for scripts/fetch-test-tools.js. A test that asks for more fetches it itself.
import { statSync } from 'node:fs'
import { ansibleEnvironment } from '../ansible.ts'
import { debianRoot, packageFiles, packageLayer, type System } from '../hosts/debian-root.ts'
import { DOCKER_PACKAGES } from '../hosts/docker.ts'
import { POSTGRESQL } from '../postgresql.ts'
import { condaPrograms, debianPrograms, motoPrograms, unlessUnavailable } from '../tools.ts'
import { download } from './apt.ts'
import { cached } from './cache.ts'
import { nftPrograms } from './nft.ts'

/** The one layer over the test hosts' root: `startHosts(1, { packages: SERVER_PACKAGES })`. */
export const SERVER_PACKAGES = `createrepo-c dnf e2fsprogs gnupg mariadb-server nginx-light python3-pip python3-venv
  rpm ufw`.split(/\s+/)

const THREE_TIER_PACKAGES = ['gunicorn', 'mariadb-server', 'nginx', 'python3-pymysql']

/** For sandbox machines, which have this machine's packages already. */
export const threeTierPackages = () =>
  cached('debs', [THREE_TIER_PACKAGES, statSync('/var/lib/dpkg/status').mtimeMs], async (folder) => {
    await download(THREE_TIER_PACKAGES, folder)
  })

/** Unlike the usual build, its shell has busybox's programs built in. */
export const staticBusybox = () => packageFiles(['busybox-static'], 'Debian 13')

export const partedPackages = () => packageFiles(['parted'])
export const toolPackages = (system?: System) => packageFiles(['locales', 'make', 'ruby'], system)
export const cryptoLibraries = (system?: System) =>
  packageFiles(['python3-bcrypt', 'python3-cryptography', 'python3-idna'], system)
export const oldOpenSsl = () => condaPrograms('openssl=1.1.1')

const NEEDS = {
  'the OpenSSH client': () => debianPrograms('openssh-client'),
  rsync: () => debianPrograms('rsync', 'openssh-client'),
  nft: nftPrograms,
  'test hosts': debianRoot,
  'test hosts with Debian 13': () => debianRoot('Debian 13'),
  'a static busybox': staticBusybox,
  'test hosts with server packages': () => packageLayer(SERVER_PACKAGES),
  'Debian 13 test hosts with server packages': () => packageLayer(SERVER_PACKAGES, 'Debian 13'),
  'test hosts with other shells': () => packageLayer(['busybox', 'fish', 'tcsh']),
  'test hosts with PostgreSQL': () => packageLayer(POSTGRESQL.packages),
  'test hosts with Docker': () => packageLayer(DOCKER_PACKAGES, 'Debian 13'),
  parted: partedPackages,
  'locales, make and Ruby': toolPackages,
  "Python's cryptography": cryptoLibraries,
  'OpenSSL 1.1.1': oldOpenSsl,
  "the three-tier template's packages": threeTierPackages,
  moto: motoPrograms,
  Ansible: ansibleEnvironment,
  'a Kubernetes API server': () => condaPrograms('etcd', 'kubernetes-server=1.34'),
}

export async function fetchAll() {
  const fetches = Object.entries(NEEDS).map(async ([what, fetch]) => {
    const started = Date.now()
    if (await unlessUnavailable<unknown>(what, fetch)) {
      console.log(`Ready in ${Math.round((Date.now() - started) / 1000)} s: ${what}`)
    }
  })
  await Promise.all(fetches)
}
