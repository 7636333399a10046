import { packageFiles, SERVER_PACKAGES } from '../../../support/hosts.ts'

const START = 'service mariadb start >/dev/null 2>&1 </dev/null'

/** Only Ansible needs a Python driver. */
export async function host(system) {
  if (!process.env.DIFFERENTIAL_RECORD) return { packages: SERVER_PACKAGES, setUp: START }
  const shared = { '/srv/driver': await packageFiles(['python3-pymysql'], system) }
  return { packages: SERVER_PACKAGES, shared, setUp: `dpkg -i /srv/driver/*.deb\n${START}` }
}
