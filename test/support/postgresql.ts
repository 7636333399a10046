/** Options for a test host on which PostgreSQL runs. root may log in as postgres, so a task needs no `become_user`. */
export const POSTGRESQL = {
  packages: ['postgresql'],
  setUp: `cd /etc/postgresql/*/main
printf 'admins %s postgres\\n' root postgres >>pg_ident.conf
sed -i '1i local all postgres peer map=admins' pg_hba.conf
printf '%s\\n' 'fsync = off' 'ssl = off' 'jit = off' >>postgresql.conf
service postgresql start >/dev/null 2>&1 </dev/null`,
}
