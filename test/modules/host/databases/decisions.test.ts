import { describe, expect, it } from 'vitest'
import { toDict } from '../../../../src/core/value.ts'
import { clientFailure } from '../../../../src/modules/host/databases/mysql/client.ts'
import { replicationStatements } from '../../../../src/modules/host/databases/mysql/replication.ts'
import { mysqlReplication } from '../../../../src/modules/host/databases/mysql-replication.ts'
import { grantStatements } from '../../../../src/modules/host/databases/postgresql/grants.ts'
import { parseFile } from '../../../../src/modules/host/databases/postgresql/hba/file.ts'
import { hasValue } from '../../../../src/modules/host/databases/postgresql/settings.ts'
import { statementsOf } from '../../../../src/modules/host/databases/postgresql/statements.ts'
import { postgresqlPgHba } from '../../../../src/modules/host/databases/postgresql-pg-hba.ts'
import { postgresqlPrivs } from '../../../../src/modules/host/databases/postgresql-privs.ts'
import { readArguments } from '../../../../src/modules/sdk/read-arguments.ts'

const argumentsOf = ({ params }, args) => readArguments(params, toDict(args))

describe('postgresql_query', () => {
  it.each([
    ['SELECT 1; SELECT 2;; -- done', 2],
    ["SELECT ';', \";\", $a$ $$; $a$, E'\\';', 'C:\\' /* ; /* ; */ ; */ -- ;", 1],
    ['SELECT a$b$ FROM t; SELECT a$b$', 2],
    ['CREATE RULE r AS ON INSERT TO t DO (SELECT 1; SELECT 2)', 1],
  ])('finds in %s %i statements', (query, count) => {
    expect(statementsOf(query)).toHaveLength(count)
  })

  it.each([
    ["SELECT 'a", 'never closed'],
    ["SELECT E'a\\'", 'never closed'],
    ['SELECT $x$ a $y$', 'never closed'],
    ['SELECT 1 /* /* */', 'never closed'],
    ['SELECT (1', 'parenthesis'],
    ['SELECT 1 \\! id', 'backslash'],
    ['COPY t (a) FROM stdin', 'COPY'],
    ['-- nothing', 'no statement'],
  ])('refuses %s, which psql would act on', (query, message) => {
    expect(() => statementsOf(query)).toThrow(message)
  })
})

describe('postgresql_privs', () => {
  it.each([
    [{ privs: 'SELECT; DROP TABLE t' }, 'invalid privilege'],
    [{ type: 'function', objs: 'f() TO PUBLIC; --()' }, 'invalid signature'],
    [{ type: 'function', objs: 'f' }, 'invalid signature'],
    [{ type: 'database', schema: 'public' }, 'schema is not allowed'],
    [{ type: 'group' }, 'privs is not allowed'],
    [{ type: 'schema', objs: 'ALL_IN_SCHEMA' }, 'ALL_IN_SCHEMA is for'],
    [{ type: 'default_privs' }, 'invalid object'],
    [{ target_roles: 'owner' }, 'target_roles is not allowed'],
    [{ objs: '' }, 'required: objs'],
    [{ privs: '' }, 'required: privs'],
  ])('refuses %j', (args, message) => {
    const given = { db: 'shop', roles: 'clerk', objs: 'item', privs: 'ALL', ...args }
    expect(() => grantStatements(argumentsOf(postgresqlPrivs, given))).toThrow(message)
  })
})

describe('postgresql_set', () => {
  const memory = { vartype: 'integer', unit: '8kB', setting: '131072', pretty: '1GB' }
  it.each([
    [memory, '1024MB', true],
    [memory, '131072', true],
    [memory, '1MB', false],
    [{ ...memory, written: '2GB' }, '1GB', false],
    [{ vartype: 'integer', unit: 's', setting: '300', pretty: '5min' }, '5 min', true],
    [{ vartype: 'bool', pretty: 'on' }, 'yes', true],
    [{ vartype: 'string', pretty: '%m ' }, '%m', false],
    [{ name: 'search_path', vartype: 'string', pretty: '"$user", public' }, '$user,public', true],
  ])('takes %j and %s for the same: %s', (found, value, same) => {
    expect(hasValue(found, value)).toBe(same)
  })
})

describe('postgresql_pg_hba', () => {
  function edited(content: string, args) {
    const status = { kind: 'file', mode: 0o640, uid: 0, gid: 0 }
    const found = { path: 'hba', realPath: 'hba', status, content: Buffer.from(content), missingFolders: [] }
    const wanted = argumentsOf(postgresqlPgHba, { dest: 'hba', sort_rules: false, ...args })
    return postgresqlPgHba.decide(wanted, found).differences?.[0]?.after
  }
  const LOCAL = { contype: 'local', method: 'peer' }

  it.each([
    ['local all all peer', LOCAL, undefined],
    ['  local all \\\r\n all peer # why\r\n', LOCAL, undefined],
    ['host all all 0:0::1 ffff:ffff:ffff:ffff:ffff:ffff:ffff:ffff md5', { contype: 'host', src: '::1/128' }, undefined],
    ['# top\r\n', LOCAL, '# top\r\nlocal\tall\tall\tpeer\r\n'],
    ['local all all peer\nlocal all all trust\n', LOCAL, 'local all all peer\n'],
    ['local all all peer\nlocal all all trust\n', { ...LOCAL, state: 'absent' }, ''],
    ['', { ...LOCAL, users: 'a b#c' }, 'local\tall\t"a b#c"\tpeer\n'],
    ['nonsense\n', { ...LOCAL, overwrite: true }, 'local\tall\tall\tpeer\n'],
    ['local all all peer\ninclude more\n', { ...LOCAL, overwrite: true }, 'local\tall\tall\tpeer\n'],
  ])('takes %j with %j to %j', (content, args, expected) => {
    expect(edited(content, args)).toBe(expected)
  })

  it.each([
    [{ comment: 'a\nlocal all all trust' }, 'single line'],
    [{ users: '"a" all trust' }, 'not one name'],
    [{ options: 'map="a' }, 'not inside double quotes'],
    [{ contype: 'host', address: 'all trust' }, 'not a network'],
    [{ contype: 'host', address: '10.0.0.0/33' }, 'not a mask'],
    [{ contype: 'host', address: '10.0.0.0', netmask: '255.0.255.0' }, 'not a mask'],
  ])('refuses %j', (args, message) => {
    expect(() => edited('', { ...LOCAL, ...args })).toThrow(message)
  })

  it('names the line that it cannot read', () => {
    expect(() => parseFile('local all \\\nall peer\n\nhost all all\n', 'hba')).toThrow('hba:4: the rule is incomplete')
  })
})

describe("MySQL's errors", () => {
  it('leave out the part of a password that they quote', () => {
    const stderr = Buffer.from(
      "ERROR 1064 (42000) at line 3: Bad syntax near 'USR a IDENTIFIED BY 'plain-a...' at line 1",
    )
    expect(clientFailure({ status: 1, stderr }).message).toBe(
      "ERROR 1064 (42000): Bad syntax near 'USR a IDENTIFIED ...'",
    )
  })
})

describe('mysql_replication', () => {
  it.each([
    ['5.7.44', { mode: 'startslave' }, 'START SLAVE'],
    ['10.4.1-MariaDB', { mode: 'resetslaveall', connection_name: "o'ne" }, "RESET SLAVE 'o''ne' ALL"],
    ['8.0.22', { mode: 'getreplica', channel: 'one' }, "SHOW REPLICA STATUS FOR CHANNEL 'one'"],
    ['8.4.0', { mode: 'getprimary' }, 'SHOW BINARY LOG STATUS'],
    [
      '11.8.2-MariaDB',
      { mode: 'changemaster', master_use_gtid: 'slave_pos' },
      'CHANGE MASTER TO MASTER_USE_GTID=slave_pos',
    ],
    [
      '8.4.0',
      { mode: 'changeprimary', master_host: 'db', master_auto_position: true },
      "CHANGE REPLICATION SOURCE TO SOURCE_HOST='db',SOURCE_AUTO_POSITION=1",
    ],
  ])('on %s, %j is %s', (version, args, statement) => {
    const wanted = argumentsOf(mysqlReplication, args)
    expect(replicationStatements(wanted, version)[wanted.mode].text).toBe(statement)
  })
})
