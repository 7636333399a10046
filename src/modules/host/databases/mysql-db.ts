import { hostPath, lines, option, type Script, sh } from '../../../connection/script.ts'
import { MusterError } from '../../../core/errors.ts'
import { splitWords } from '../../../words/shell-words.ts'
import { type Change, hostModule } from '../../sdk/host-module.ts'
import { type Arguments, boolean, listOf, oneOf, path, text } from '../../sdk/params.ts'
import { ParameterError } from '../../sdk/read-arguments.ts'
import { loadDump, saveDump } from './dump-files.ts'
import { CLIENT_NOTE, COLLECTIONS, clientFailure, execute, loginParams, query, withClients } from './mysql/client.ts'
import { identifier, sql } from './mysql/sql.ts'
import type { Sql } from './sql.ts'

const params = {
  name: listOf(text()).required().aliases('db').describe('For a dump or an import, `all` stands for every database.'),
  state: oneOf('present', 'absent', 'dump', 'import').default('present'),
  encoding: text(),
  collation: text(),
  target: path().describe('The SQL file on the host. It may end in .gz, .bz2, .xz or .zst.'),
  chdir: path(),
  force: boolean().default(false).describe('Go on with a dump or an import after an SQL error.'),
  single_transaction: boolean().default(false),
  quick: boolean().default(true),
  skip_lock_tables: boolean().default(false),
  hex_blob: boolean().default(false),
  ignore_tables: listOf(text()).default([]),
  master_data: oneOf('0', '1', '2').default('0'),
  dump_extra_args: text().default(''),
  ...loginParams,
  restrict_config_file: boolean().default(false).describe("Read `config_file` only, and not the system's files."),
  config_overrides_defaults: boolean().describe(
    'Makes no difference: what the task leaves out, `config_file` decides.',
  ),
  use_shell: boolean().describe('Makes no difference.'),
  unsafe_login_password: boolean().describe('Makes no difference: any password works.'),
  pipefail: boolean().describe('Makes no difference: a dump that fails always fails the task.'),
}
type Wanted = Arguments<typeof params>

const everything = ({ name }: Wanted) => name.length === 1 && name[0] === 'all'

function dumpScript(wanted: Wanted, target: string): Script {
  const flags = [
    [wanted.force && '--force', wanted.single_transaction && '--single-transaction', wanted.hex_blob && '--hex-blob'],
    [wanted.quick ? '--quick' : '--skip-quick', wanted.skip_lock_tables && '--skip-lock-tables'],
    wanted.master_data !== '0' && `--master-data=${wanted.master_data}`,
    option('--default-character-set', wanted.encoding || undefined),
    wanted.ignore_tables.map((table) => `--ignore-table=${table}`),
    splitWords(wanted.dump_extra_args),
    everything(wanted) ? '--all-databases' : [wanted.name.length > 1 && '--databases', '--', wanted.name],
  ]
  return saveDump(sh`dump ${flags}`, target)
}

function importScript(wanted: Wanted, target: string): Script {
  const flags = [
    [wanted.force && '--force', option('--default-character-set', wanted.encoding || undefined)],
    !wanted.sql_log_bin && '--init-command=SET sql_log_bin = 0',
    !everything(wanted) && `--database=${wanted.name[0]}`,
  ]
  return loadDump(target, sh`client ${flags}`)
}

function transfer(wanted: Wanted, script: Script): Change {
  return async (host) => {
    const enter = wanted.chdir !== undefined && sh`cd ${hostPath(wanted.chdir)} || exit`
    const completed = await withClients(host, wanted, lines([enter, script]))
    if (completed.status !== 0) throw clientFailure(completed)
    return undefined
  }
}

function create(name: string, { encoding, collation }: Wanted): Sql {
  const characterSet = encoding ? sql`CHARACTER SET ${encoding}` : undefined
  return sql`CREATE DATABASE ${identifier(name)} ${characterSet} ${collation ? sql`COLLATE ${collation}` : undefined}`
}

export const mysqlDb = hostModule({
  name: 'mysql_db',
  collections: COLLECTIONS,
  summary: 'Create, drop, dump or import a MySQL or MariaDB database.',
  notes: [CLIENT_NOTE],
  params,

  async observe(host, wanted) {
    const { state, target, chdir } = wanted
    const inPlace = chdir === undefined ? undefined : sh`cd ${hostPath(chdir)} &&`
    const [rows, file] = await Promise.all([
      query(host, wanted, [sql`SHOW DATABASES`]),
      state === 'import' && target !== undefined ? host.run(sh`${inPlace} [ -r ${hostPath(target)} ]`) : undefined,
    ])
    if (file?.status && !host.check) {
      throw new ParameterError('target', `target ${target} does not exist on the host`)
    }
    return new Set(rows.map(([name]) => name))
  },

  decide(wanted, databases) {
    const { name: names, state, target } = wanted
    const fields = { db: names.join(' '), db_list: names }
    const missing = everything(wanted) ? [] : names.filter((name) => !databases.has(name))
    if (state === 'present' || state === 'absent') {
      if (everything(wanted)) throw new ParameterError('name', "name can be 'all' only for a dump or an import")
      const drops = names.filter((name) => databases.has(name)).map((name) => sql`DROP DATABASE ${identifier(name)}`)
      const statements = state === 'present' ? missing.map((name) => create(name, wanted)) : drops
      const texts = statements.map(({ text }) => text)
      const differences = texts.map((note) => ({ note }))
      return { changes: execute(wanted, statements), fields: { ...fields, executed_commands: texts }, differences }
    }
    if (target === undefined) throw new ParameterError('target', `with state=${state} target is required`)
    if (state === 'dump') {
      if (missing.length > 0) throw new MusterError(`Cannot dump database(s) ${missing.join(', ')} - not found`)
      return { changes: [transfer(wanted, dumpScript(wanted, target))], fields }
    }
    if (names.length !== 1) throw new ParameterError('name', 'an import goes into one database')
    const creation = execute(
      wanted,
      missing.map((name) => create(name, wanted)),
    )
    return { changes: [...creation, transfer(wanted, importScript(wanted, target))], fields }
  },
})
