import { packageFiles } from '../../../support/hosts.ts'
import { POSTGRESQL } from '../../../support/postgresql.ts'

/** Only Ansible needs a Python driver. */
export async function host() {
  if (!process.env.DIFFERENTIAL_RECORD) return POSTGRESQL
  const shared = { '/srv/driver': await packageFiles(['python3-psycopg2']) }
  return { ...POSTGRESQL, shared, setUp: `dpkg -i /srv/driver/*.deb\n${POSTGRESQL.setUp}` }
}
