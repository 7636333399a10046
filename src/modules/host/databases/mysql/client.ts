import type { Completed } from '../../../../connection/connection.ts'
import { hostPath, lines, type Script, sh } from '../../../../connection/script.ts'
import { TaskFailure } from '../../../../core/errors.ts'
import type { Host } from '../../../sdk/host.ts'
import type { Change } from '../../../sdk/host-module.ts'
import { type Arguments, boolean, integer, path, refused, text } from '../../../sdk/params.ts'
import { rowsOf } from '../../shared/program-output.ts'
import { has } from '../../shared/survey.ts'
import type { Sql } from '../sql.ts'
import { joined, SESSION, sql } from './sql.ts'

export const COLLECTIONS = ['community.mysql', 'ansible.mysql']

export const CLIENT_NOTE =
  "It uses the host's `mariadb` or `mysql` client, and no Python driver. It is tested against MariaDB."

export const loginParams = {
  login_user: text(),
  login_password: text().secret(),
  login_host: text(),
  login_port: integer(),
  login_unix_socket: text(),
  config_file: path().default('~/.my.cnf').describe('An option file with the login, read if it is there.'),
  check_implicit_admin: boolean().default(false).describe('First try root with no password.'),
  connect_timeout: integer().default(30),
  ca_cert: path().aliases('ssl_ca'),
  client_cert: path().aliases('ssl_cert'),
  client_key: path().aliases('ssl_key'),
  check_hostname: refused("Set the client's own option for it in config_file.", false),
  sql_log_bin: boolean().default(true).describe('Write the changes to the binary log.'),
}

export type Login = Arguments<typeof loginParams> & { readonly restrict_config_file?: boolean }

function optionGroup(options: Readonly<Record<string, string | number | undefined>>): string {
  const quoted = (value: string) => value.replace(/[\\"]/g, '\\$&').replaceAll('\n', '\\n')
  const rows = Object.entries(options).filter(([, value]) => value !== undefined)
  return `[client]\n${rows.map(([name, value]) => `${name}="${quoted(String(value))}"\n`).join('')}`
}

function loginOptions(login: Login): string {
  const socket = login.login_unix_socket
  return optionGroup({
    user: login.login_user,
    password: login.login_password,
    ...(socket ? { socket, host: 'localhost' } : { host: login.login_host, port: login.login_port }),
    'ssl-ca': login.ca_cert,
    'ssl-cert': login.client_cert,
    'ssl-key': login.client_key,
  })
}

/** Defines `client` and `dump`. They log in through a private option file, so no password is on a command line. */
function defineClients(login: Login): Script {
  const shared = !login.restrict_config_file && ['/etc/my.cnf', '/etc/mysql/my.cnf']
  const rootOptions = optionGroup({ user: 'root', password: '' })
  return lines([
    sh`if ${has('mariadb')}; then program=mariadb; elif ${has('mysql')}; then program=mysql
else echo 'there is no mysql or mariadb client on this host. Install one in an earlier task.' >&2; exit 1; fi
options=$(mktemp) || exit; trap 'rm -f "$options" "$draft"' EXIT; trap 'exit 1' HUP INT PIPE TERM
write_options() {
  for file in ${shared} ${hostPath(login.config_file)}; do [ ! -f "$file" ] || printf '!include %s\n' "$file"; done
  printf %s "$MUSTER_LOGIN" "$1"
} >"$options"
client() { $program --defaults-file="$options" --connect-timeout=${login.connect_timeout} "$@"; }
dump() { "$(command -v mariadb-dump || echo mysqldump)" --defaults-file="$options" "$@"; }
draft=`,
    login.check_implicit_admin && sh`write_options ${rootOptions}; client -e 'DO 0' </dev/null >/dev/null 2>&1 ||`,
    sh`write_options`,
  ])
}

export function withClients(host: Host, login: Login, script: Script, stdin?: string): Promise<Completed> {
  const environment = new Map([['MUSTER_LOGIN', loginOptions(login)]])
  return host.run(lines([defineClients(login), script]), { stdin, environment })
}

/** Only the error itself: the client also repeats the statement, which may hold a secret. */
export function clientFailure({ status, stderr }: Completed): TaskFailure {
  const said = /^ERROR .*/m.exec(stderr.toString())?.[0] ?? stderr.toString().trim()
  // A syntax error quotes what follows it, and may cut a password where masking would not know it.
  const message = said.replace(/ at line \d+:/, ':').replace(/( near '.*?(?:IDENTIFIED|PASSWORD)).*/i, "$1 ...'")
  if (!/^ERROR (1045|1698|200\d)/.test(said)) return new TaskFailure(message, { rc: status })
  const hint = 'Check that the server runs, and login_user, login_password or ~/.my.cnf. root needs become: true.'
  return new TaskFailure(`unable to connect to database: ${message}`, { rc: status }, { hint })
}

const UNESCAPED: Readonly<Record<string, string>> = { 0: '\0', n: '\n', t: '\t' }

/** Runs statements until one fails, and gives the rows that they print. */
export async function query(host: Host, login: Login, statements: readonly (Sql | false)[], tolerated?: RegExp) {
  const stdin = `${joined([SESSION, ...statements], ';\n').text};\n`
  const script = sh`client --batch --binary-mode --skip-column-names --default-character-set=utf8mb4`
  const completed = await withClients(host, login, script, stdin)
  if (completed.status !== 0 && !tolerated?.test(completed.stderr.toString())) throw clientFailure(completed)
  const plain = (cell: string) => cell.replace(/\\(.)/g, (_, character: string) => UNESCAPED[character] ?? character)
  return rowsOf(completed.stdout.toString()).map((row) => row.split('\t').map(plain))
}

/** One change for all the statements, or none if there are none. */
export function execute(login: Login, statements: readonly Sql[], prelude: readonly Sql[] = []): Change[] {
  const change: Change = async (host) => {
    await query(host, login, [!login.sql_log_bin && sql`SET sql_log_bin = 0`, ...prelude, ...statements])
    return undefined
  }
  return statements.length > 0 ? [change] : []
}
