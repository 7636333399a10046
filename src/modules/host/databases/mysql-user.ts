import { MusterError } from '../../../core/errors.ts'
import { keepSecret } from '../../../secrets/secrets.ts'
import { hostModule } from '../../sdk/host-module.ts'
import { type Arguments, anything, boolean, dictionary, oneOf, refused, text } from '../../sdk/params.ts'
import { atMostOne, ParameterError } from '../../sdk/read-arguments.ts'
import { type Options, optionClauses, optionParams } from './mysql/account-options.ts'
import { type Account, type Accounts, accountOf, NATIVE, nativeHash, readAccounts } from './mysql/accounts.ts'
import { CLIENT_NOTE, COLLECTIONS, execute, loginParams } from './mysql/client.ts'
import { inCapitals, type Privileges, parsePrivileges, privilegeChanges } from './mysql/privileges.ts'
import { keyword, sessionSettings, sql } from './mysql/sql.ts'
import type { Sql } from './sql.ts'

const byHand = () => refused('Run ALTER USER with mysql_query.')

const params = {
  name: text().required().aliases('user').describe('An empty name is the anonymous user.'),
  host: text()
    .map((host) => host.toLowerCase())
    .default('localhost'),
  host_all: boolean().default(false).describe('Change or remove the user at every host.'),
  state: oneOf('present', 'absent').default('present'),
  password: text().secret(),
  encrypted: boolean().default(false).describe('`password` is a mysql_native_password hash.'),
  update_password: oneOf('always', 'on_create', 'on_new_username').default('always'),
  plugin: text(),
  plugin_hash_string: text().unsetIfEmpty().secret(),
  plugin_auth_string: text()
    .secret()
    .describe("The plugin's password. Most plugins salt it, so each run sets it again."),
  priv: anything()
    .map((value, name) => (value === '' ? undefined : parsePrivileges(value, name)))
    .describe('Such as `shop.*:SELECT,INSERT/logs.events:ALL,GRANT`.'),
  append_privs: boolean().default(false).describe('Grant these, and revoke none.'),
  subtract_privs: boolean().default(false).describe('Revoke these, and grant none.'),
  force_context: boolean().default(false).describe('Run the statements in the `mysql` database.'),
  session_vars: dictionary(),
  ...optionParams,
  ...loginParams,
  column_case_sensitive: boolean()
    .default(true)
    .describe('If false, the columns in `priv` are compared and granted in capitals.'),
  salt: refused('Give the finished hash as plugin_hash_string.'),
  password_expire: byHand(),
  password_expire_interval: byHand(),
  attributes: byHand(),
}
type Wanted = Arguments<typeof params>

/** How an account is to log in. Without `credential`, what the server would store cannot be foreseen. */
interface Authentication {
  readonly plugin: string
  readonly credential?: string
  readonly clause: Sql
}

function stored(plugin: string, credential: string): Authentication {
  keepSecret(credential)
  return {
    plugin,
    credential,
    clause: sql`IDENTIFIED WITH ${keyword(plugin)} ${credential !== '' && sql`AS ${credential}`}`,
  }
}

function authenticationOf(wanted: Wanted, version: string): Authentication | undefined {
  const { password, encrypted, plugin, plugin_hash_string, plugin_auth_string: secret } = wanted
  if (password && encrypted && !/^\*[\dA-F]{40}$/i.test(password)) {
    throw new ParameterError(
      'password',
      'encrypted is set, but the password is not a hash: * and 40 hexadecimal digits',
    )
  }
  if (password) return stored(NATIVE, encrypted ? password.toUpperCase() : nativeHash(password))
  if (!plugin) return undefined
  if (secret === undefined) return stored(plugin, plugin_hash_string ?? '')
  if (plugin === NATIVE) return stored(plugin, nativeHash(secret))
  if (plugin.endsWith('pam')) return stored(plugin, secret)
  const given = version.includes('MariaDB') ? sql`USING PASSWORD(${secret})` : sql`BY ${secret}`
  return { plugin, clause: sql`IDENTIFIED WITH ${keyword(plugin)} ${given}` }
}

/** MariaDB before 10.2, which Amazon Linux 2 ships, has no ALTER USER. */
const isOld = (version: string) => /^(5\.[0-6]|10\.[01])\./.test(version)

const spelt = (wanted: Wanted, privileges: Privileges) =>
  wanted.column_case_sensitive ? privileges : inCapitals(privileges)

function optionChange(wanted: Wanted, version: string, found: Options & { readonly host: string }): Sql[] {
  const [account, clauses] = [accountOf(wanted.name, found.host), optionClauses(wanted, found)]
  if (clauses.text === '') return []
  return [sql`${isOld(version) ? sql`GRANT USAGE ON *.* TO` : sql`ALTER USER`} ${account} ${clauses}`]
}

function creation(wanted: Wanted, { version, accounts }: Accounts): Sql[] {
  const { name, host, host_all, update_password, priv = new Map(), subtract_privs } = wanted
  if (host_all) throw new MusterError('host_all parameter cannot be used when adding a user')
  const [sibling] = update_password === 'on_new_username' ? accounts : []
  if (sibling && accounts.some(({ credential }) => credential !== sibling.credential)) {
    throw new MusterError(`${name} has different passwords at different hosts, so there is none to reuse`)
  }
  const login = sibling ? stored(sibling.plugin, sibling.credential) : authenticationOf(wanted, version)
  const clause =
    isOld(version) && login?.plugin === NATIVE ? sql`IDENTIFIED BY PASSWORD ${login.credential}` : login?.clause
  const account = accountOf(name, host)
  return [
    sql`CREATE USER ${account} ${clause}`,
    ...optionChange(wanted, version, { host }),
    ...(subtract_privs ? [] : privilegeChanges(account, new Map(), spelt(wanted, priv), 'append')),
  ]
}

function passwordChange(wanted: Wanted, version: string, found: Account): Sql[] {
  const login = wanted.update_password === 'always' ? authenticationOf(wanted, version) : undefined
  if (!login || (login.plugin === found.plugin && login.credential === found.credential)) return []
  const account = accountOf(wanted.name, found.host)
  if (isOld(version) && login.plugin === NATIVE) return [sql`SET PASSWORD FOR ${account} = ${login.credential}`]
  return [sql`ALTER USER ${account} ${login.clause}`]
}

function grantChanges(wanted: Wanted, found: Account): Sql[] {
  const { name, priv, append_privs, subtract_privs } = wanted
  if (priv === undefined) return []
  // root keeps what it has on objects that the task does not name, or one task could lock everybody out.
  const relevant: Privileges = new Map([...found.privileges].filter(([object]) => name !== 'root' || priv.has(object)))
  const intent = append_privs ? 'append' : subtract_privs ? 'subtract' : 'replace'
  return privilegeChanges(accountOf(name, found.host), spelt(wanted, relevant), spelt(wanted, priv), intent)
}

function plan(wanted: Wanted, found: Accounts) {
  const accounts = found.accounts.filter(({ host }) => wanted.host_all || host === wanted.host)
  if (wanted.state === 'absent') {
    const statements = accounts.map(({ host }) => sql`DROP USER ${accountOf(wanted.name, host)}`)
    return { statements, password_changed: false, msg: accounts.length > 0 ? 'User deleted' : "User doesn't exist" }
  }
  if (accounts.length === 0) return { statements: creation(wanted, found), password_changed: true, msg: 'User added' }
  const passwords = accounts.flatMap((account) => passwordChange(wanted, found.version, account))
  const grants = accounts.flatMap((account) => grantChanges(wanted, account))
  const options = accounts.flatMap((account) => optionChange(wanted, found.version, account))
  const msg =
    (options[0] && (options[0].text.includes(' REQUIRE ') ? 'TLS requires updated' : 'User updated')) ??
    (grants[0] ? 'Privileges updated' : passwords[0] ? 'Password updated (new style)' : 'User unchanged')
  return { statements: [...passwords, ...grants, ...options], password_changed: passwords.length > 0, msg }
}

export const mysqlUser = hostModule({
  name: 'mysql_user',
  collections: COLLECTIONS,
  summary: 'Add, change or remove a MySQL or MariaDB user, and its privileges.',
  notes: [CLIENT_NOTE, 'Without `tls_requires`, an account keeps what it requires. Ansible then removes that.'],
  params,

  observe(host, wanted) {
    atMostOne(wanted, 'plugin_hash_string', 'plugin_auth_string')
    if (wanted.append_privs && wanted.subtract_privs) {
      throw new ParameterError('subtract_privs', 'parameters are mutually exclusive: append_privs|subtract_privs')
    }
    return readAccounts(
      host,
      wanted,
      wanted.name,
      wanted.host_all && (wanted.priv || wanted.locked !== undefined) ? undefined : wanted.host,
    )
  },

  decide(wanted, found) {
    const { statements, ...fields } = plan(wanted, found)
    const settings = sessionSettings(wanted.session_vars)
    return {
      changes: execute(wanted, statements, [...(wanted.force_context ? [sql`USE mysql`] : []), ...settings]),
      fields: { user: wanted.name, ...fields },
      differences: statements.map(({ text }) => ({ note: text.replace(/ (IDENTIFIED|=) .*/s, ' $1 ...') })),
    }
  },
})
