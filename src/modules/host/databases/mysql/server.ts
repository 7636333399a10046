import type { Host } from '../../../sdk/host.ts'
import { type Login, query } from './client.ts'
import { sql } from './sql.ts'

export function parseVersion(full: string) {
  const [, major = 0, minor = 0, release = 0, suffix = ''] = /^(\d+)\.(\d+)\.(\d+)-?(.*)/.exec(full) ?? []
  return { full, major: Number(major), minor: Number(minor), release: Number(release), suffix }
}

export const isMariaDb = (version: string) => version.includes('MariaDB')

/** The words of replication, which both servers have changed over their releases. */
export function replicationWords(version: string) {
  const { major, minor, release } = parseVersion(version)
  const number = major * 10_000 + minor * 100 + release
  const mysqlFrom = (first: number) => !isMariaDb(version) && number >= first
  const replica = mysqlFrom(8_00_22) || (isMariaDb(version) && number >= 10_05_01) ? 'REPLICA' : 'SLAVE'
  return {
    replica,
    source: mysqlFrom(8_00_23) ? 'SOURCE' : 'MASTER',
    change: mysqlFrom(8_00_23) ? 'CHANGE REPLICATION SOURCE' : 'CHANGE MASTER',
    showPrimary: mysqlFrom(8_02_00) ? 'SHOW BINARY LOG STATUS' : 'SHOW MASTER STATUS',
    resetPrimary: mysqlFrom(8_02_00) ? 'RESET BINARY LOGS AND GTIDS' : 'RESET MASTER',
    showReplicas: mysqlFrom(8_00_22) ? 'SHOW REPLICAS' : 'SHOW SLAVE HOSTS',
  }
}

export async function readVersion(host: Host, login: Login): Promise<string> {
  return (await query(host, login, [sql`SELECT VERSION()`])).flat().join()
}
