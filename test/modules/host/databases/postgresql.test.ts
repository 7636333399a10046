import fc from 'fast-check'
import { afterAll, describe, expect, it, vi } from 'vitest'
import { toJson, toValue } from '../../../../src/core/value.ts'
import { recap } from '../../../support/cli.ts'
import { canStartHosts } from '../../../support/hosts.ts'
import { POSTGRESQL } from '../../../support/postgresql.ts'
import { useHosts } from '../../../support/use-hosts.ts'
import { playOn } from '../packages/play-on.ts'
import { tasksOn } from '../tasks.ts'

// What the differential suite cannot show: awkward text, secrets, and where muster is stricter than Ansible.
describe.skipIf(!(await canStartHosts()))('on a real PostgreSQL', () => {
  let tasks: ReturnType<typeof tasksOn>
  const fleet = useHosts(1, { ...POSTGRESQL, python: false }, async (started) => {
    tasks = tasksOn(started)
  })
  afterAll(() => tasks?.close())
  const run = (name: string, args, settings = {}) => tasks.run(`postgresql_${name}`, args, settings)
  const psql = (query: string) => fleet.hosts[0].run('psql -U postgres -At', query)
  const rowsOf = async (args) => toJson(toValue((await run('query', args)).query_result))

  const pieces = ["'", '"', '\\', ';', ' ', '\n', ':USER', '\\q', '$$', '--', '/*', '%s', '`id`', '=', 'é', '-']

  it('takes any text as a name, a password and a comment', async () => {
    const name = `-${pieces.join('')}`
    const [login_db, comment] = [name, `${name}\\`]
    const steps = [
      ['user', { name, password: comment, comment, configuration: { 'app.note': comment } }],
      ['db', { name, owner: name, comment }],
      ['schema', { name, login_db, comment }],
      ['ext', { name: 'citext', schema: name, login_db, comment }],
      ['privs', { type: 'schema', objs: name, roles: name, privs: 'USAGE', login_db }],
      ['membership', { groups: 'pg_monitor', users: [name] }],
    ] as const
    for (const changed of [true, false]) {
      for (const [module, args] of steps) expect(await run(module, args), module).toMatchObject({ changed })
    }
    const login = { login_db, login_host: '127.0.0.1', login_user: name, login_password: comment }
    const query = "SELECT current_user AS name, current_database() AS db, current_setting('app.note') AS note"
    expect(await rowsOf({ ...login, query })).toEqual([{ name, db: name, note: comment }])
  })

  it('grants by the old priv and groups of a user, once', async () => {
    await psql('CREATE DATABASE olden; CREATE ROLE staff;\n\\c olden\nCREATE TABLE products (id int)')
    const user = { name: 'clerk', db: 'olden', priv: 'CREATE/products:SELECT,INSERT', groups: ['staff'] }
    for (const changed of [true, false]) expect(await run('user', user)).toMatchObject({ changed })
    const query = `SELECT has_database_privilege('clerk', 'olden', 'CREATE') AS db, pg_has_role('clerk', 'staff', 'MEMBER') AS staff,
      has_table_privilege('clerk', 'products', 'INSERT') AS insert, has_table_privilege('clerk', 'products', 'DELETE') AS delete`
    expect(await rowsOf({ db: 'olden', query })).toEqual([{ db: true, staff: true, insert: true, delete: false }])
    expect(await run('user', { ...user, priv: 'products:DELETE' })).toMatchObject({ changed: true })
    await expect(run('user', { ...user, priv: 'SELCT' })).rejects.toThrow('invalid privilege: SELCT')
    expect(await run('user', { ...user, priv: 'ALL/products:ALL', state: 'absent' })).toMatchObject({
      user_removed: true,
    })
  })

  it('gives back the arguments of a query as they were', async () => {
    const text = fc.array(fc.constantFrom(...pieces, 'NULL', '{', ',', '(1 row)\n')).map((parts) => parts.join(''))
    const texts = fc.sample(text, { seed: 7, numRuns: 60 })
    const columns = texts.map((_, at) => `%s AS c${at}`)
    const query = `SELECT %s::text[] AS list, %s::jsonb AS dictionary, ${columns} /* ; /* \\q */ :USER */`
    const [row] = await rowsOf({ query, positional_args: [[...texts, null], { texts }, ...texts] })
    expect(Object.values(row)).toEqual([[...texts, null], { texts }, ...texts])
  })

  it('passes on a body with semicolons whole', async () => {
    const creation = 'CREATE FUNCTION two() RETURNS int LANGUAGE sql BEGIN ATOMIC SELECT 1; SELECT 2; END'
    expect(await rowsOf({ query: [creation, "SELECT 'first'; SELECT two()"] })).toEqual([{ two: 2 }])
  })

  it('leaves nothing behind in check mode, whatever the queries do', async () => {
    const check = (args) => run('query', args, { check: true })
    expect(await check({ query: 'CREATE TABLE trial ()' })).toMatchObject({ changed: true })
    expect(await check({ query: 'CREATE TABLE trial (); commit' })).toMatchObject({ skipped: true })
    expect(await check({ query: ['ROLLBACK', 'CREATE TABLE trial ()'] })).toMatchObject({ skipped: true })
    expect(await check({ query: 'CREATE TABLE trial ()', autocommit: true })).toMatchObject({ skipped: true })
    expect(await psql("SELECT to_regclass('trial') IS NULL")).toBe('t\n')
  })

  it('drops nothing for a name that only begins like another', async () => {
    const name = 'n'.repeat(63)
    await psql(`CREATE ROLE ${name}; CREATE SCHEMA ${name}; CREATE DATABASE ${name}`)
    for (const module of ['user', 'schema', 'db']) {
      await expect(run(module, { name: `${name}x`, state: 'absent' }), module).rejects.toThrow('cannot be a name')
      expect(await run(module, { name: name.toUpperCase(), state: 'absent' })).toMatchObject({ changed: false })
      expect(await run(module, { name, state: 'absent' })).toMatchObject({ changed: true })
    }
  })

  it('adds no half of a user', async () => {
    await expect(run('user', { name: 'half', configuration: { work_mem: 'much' } })).rejects.toThrow('work_mem')
    expect(await psql("SELECT to_regrole('half') IS NULL")).toBe('t\n')
  })

  it('sets a password each time for a login that may not read it', async () => {
    await psql('CREATE ROLE keeper CREATEROLE')
    const user = { name: 'kept', password: 'the-same-one', session_role: 'keeper' }
    await run('user', user)
    expect(await run('user', user)).toMatchObject({ changed: true })
    expect(await run('user', { ...user, no_password_changes: true })).toMatchObject({ changed: false })
  })

  it('revokes only the default privileges that are named', async () => {
    await psql('CREATE ROLE reader; ALTER DEFAULT PRIVILEGES IN SCHEMA public GRANT SELECT, INSERT ON TABLES TO reader')
    const grant = { db: 'postgres', type: 'default_privs', objs: 'TABLES', privs: 'INSERT', role: 'reader' }
    const { differences } = await run('privs', { ...grant, state: 'absent' })
    expect(differences[0].after).toMatch(/: reader=r\/postgres\n$/)
    expect(await psql('SELECT defaclacl FROM pg_default_acl')).toBe('{reader=r/postgres}\n')
  })

  it('leaves an older dump whole when a new one fails, and warns of errors in a restore', async () => {
    await fleet.hosts[0].run("mkdir /srv/dumps; echo 'TABLE coffee;' >/srv/dumps/all.sql")
    const target = '/srv/dumps/all.sql'
    await expect(run('db', { name: 'coffee', state: 'dump', target })).rejects.toThrow('"coffee" does not exist')
    expect(await fleet.hosts[0].run('cat /srv/dumps/*')).toBe('TABLE coffee;\n')
    const warn = vi.fn()
    await run('db', { name: 'postgres', state: 'restore', target }, { warn })
    expect(warn.mock.calls[0][0]).toMatch(/^1 of the statements .* "coffee" does not exist/)
  })

  it('puts no password on a command line or in the output', async () => {
    const [host] = fleet.hosts
    await host.run(`for program in psql pg_dump; do
  printf '#!/bin/sh\necho "%s $*" >>/tmp/commands; exec /usr/bin/%s "$@"\n' $program $program >/usr/local/bin/$program
  chmod +x /usr/local/bin/$program
done; echo 'host all all ::1/128 ldap ldapbindpasswd="plain-as-night"' >/tmp/hba.conf`)
    const password = "plain-as-day, it's \\"
    const login = { login_host: '127.0.0.1', login_user: 'open' }
    const steps = [
      { postgresql_user: { name: 'open', password, role_attr_flags: 'SUPERUSER' } },
      { postgresql_db: { name: 'postgres', state: 'dump', target: '/tmp/a.sql', ...login, login_password: password } },
      { postgresql_query: { query: 'SELECT 1', db: 'postgres', ...login, connect_params: { password } } },
      { postgresql_query: { query: 'ALTER USER open PASSWORD %s', positional_args: ["plain-as-dawn, it's \\"] } },
      { postgresql_query: { query: "ALTER USER open PASSWORD 'plain-as-dusk' NOSUCH" }, ignore_errors: true },
      { postgresql_pg_hba: { dest: '/tmp/hba.conf', contype: 'host', options: 'radiussecrets=plain-as-noon' } },
    ]
    const output = await playOn(fleet, steps, { flags: ['-vvv', '--diff'] })
    const commands = await host.run('cat /tmp/commands; rm /usr/local/bin/psql /usr/local/bin/pg_dump')
    expect(recap(output).h1).toMatchObject({ changed: 4, ignored: 1 })
    expect(commands).toMatch(/^psql .*^pg_dump /ms)
    expect(commands + output).not.toContain('plain-as')
  })
})
