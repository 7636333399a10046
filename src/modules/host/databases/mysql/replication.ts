import { type Arguments, boolean, integer, oneOf, text } from '../../../sdk/params.ts'
import { ParameterError } from '../../../sdk/read-arguments.ts'
import { Sql } from '../sql.ts'
import { replicationWords } from './server.ts'
import { joined, sql } from './sql.ts'

/** In the order in which the statement has them. */
export const primaryParams = {
  primary_host: text().aliases('master_host'),
  primary_user: text().aliases('master_user'),
  primary_password: text().secret().aliases('master_password'),
  primary_port: integer().aliases('master_port'),
  primary_connect_retry: integer().aliases('master_connect_retry'),
  primary_log_file: text().aliases('master_log_file'),
  primary_log_pos: integer().aliases('master_log_pos'),
  primary_delay: integer().aliases('master_delay'),
  relay_log_file: text(),
  relay_log_pos: integer(),
  primary_ssl: boolean().aliases('master_ssl'),
  primary_ssl_ca: text().aliases('master_ssl_ca'),
  primary_ssl_capath: text().aliases('master_ssl_capath'),
  primary_ssl_cert: text().aliases('master_ssl_cert'),
  primary_ssl_key: text().aliases('master_ssl_key'),
  primary_ssl_cipher: text().aliases('master_ssl_cipher'),
  primary_ssl_verify_server_cert: boolean(),
  // MariaDB does not know the option, so false is left out.
  primary_auto_position: boolean()
    .map((value) => value || undefined)
    .aliases('master_auto_position')
    .describe("Use MySQL's GTIDs."),
  primary_use_gtid: oneOf('current_pos', 'replica_pos', 'disabled')
    .oldChoices({ slave_pos: 'replica_pos' })
    .map((choice) => ({ current_pos: sql`current_pos`, replica_pos: sql`slave_pos`, disabled: sql`no` })[choice])
    .aliases('master_use_gtid')
    .describe("Use MariaDB's GTIDs."),
}

export const linkParams = {
  connection_name: text().describe("Which of a MariaDB replica's primaries is meant."),
  channel: text().describe("Which of a MySQL replica's primaries is meant."),
}

type Wanted = Arguments<typeof primaryParams & typeof linkParams>

/** The statement for each mode, in the words that this version of the server takes. */
export function replicationStatements(wanted: Wanted, version: string) {
  const words = replicationWords(version)
  const { connection_name: connection, channel } = wanted
  if (connection && channel) {
    throw new ParameterError('channel', 'parameters are mutually exclusive: connection_name|channel')
  }
  const onLink = (head: string, tail?: Sql) =>
    joined([new Sql(head), connection || undefined, tail, !!channel && sql`FOR CHANNEL ${channel}`], ' ')
  const options = Object.keys(primaryParams).flatMap((name) => {
    const value = wanted[name as keyof typeof primaryParams]
    const option = new Sql(name.replace('primary', words.source).toUpperCase())
    return value === undefined ? [] : [sql`${option}=${typeof value === 'boolean' ? Number(value) : value}`]
  })
  return {
    getprimary: new Sql(words.showPrimary),
    getreplica: onLink(`SHOW ${words.replica}`, sql`STATUS`),
    changeprimary: options.length > 0 ? onLink(words.change, sql`TO ${joined(options, ',')}`) : undefined,
    startreplica: onLink(`START ${words.replica}`),
    stopreplica: onLink(`STOP ${words.replica}`),
    resetreplica: onLink(`RESET ${words.replica}`),
    resetreplicaall: onLink(`RESET ${words.replica}`, sql`ALL`),
    resetprimary: new Sql(words.resetPrimary),
  }
}
