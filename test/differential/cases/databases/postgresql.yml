volatile: [execution_time_ms]
causes:
  login refused: password authentication failed
  invalid flag: invalid role_attr_flags
  cannot change: changing .* not supported
  in use: because (other|some) objects depend
  no update path: has no update path
  unknown role: role \S+ does not exist
  unknown table: relation \S+ does not exist
  unknown extension: extension \S+ is not available
  unknown parameter: unrecognized configuration parameter
tasks:
  # Roles
  - name: adds a user, as public roles call it
    postgresql_user:
      name: clerk
      password: "it's a \\ \"secret\" :x"
      login_host: localhost
      login_user: postgres
      login_unix_socket: /var/run/postgresql
      port: 5432
      role_attr_flags: ""
    become_user: postgres
    environment: {PGOPTIONS: ""}
    thorough: true
    differs: {queries: "muster masks the password, and spells the statement otherwise."}
  - name: logs in as that user
    postgresql_query: {query: SELECT current_user, login_db: postgres, host: 127.0.0.1, login: clerk, login_password: "it's a \\ \"secret\" :x"}
  - name: fails with a wrong password
    postgresql_query: {query: SELECT 1, login_db: postgres, login_host: 127.0.0.1, login_user: clerk, login_password: mistaken}
    fails: {login refused: clerk}
  - name: changes a user's flags, limit and end
    postgresql_user: {name: clerk, role_attr_flags: "createdb,NOINHERIT", conn_limit: 5, expires: "Jan 31 2040", comment: "Kim's"}
    thorough: true
    differs: {queries: muster spells the statements otherwise.}
  - name: fails for a flag that is none
    postgresql_user: {name: clerk, role_attr_flags: BREW}
    fails: {invalid flag: BREW}
  - name: stores a password as MD5 where the server is told to
    postgresql_user: {name: old, password: old-password}
    environment: {PGOPTIONS: -c password_encryption=md5}
    thorough: true
    differs: {queries: "muster masks the password, and spells the statement otherwise."}
  - name: knows that password by its hash
    postgresql_user: {name: old, password: "md5{{ 'old-passwordold' | hash('md5') }}"}
  - name: meets an MD5 password where the server would use SCRAM
    postgresql_user: {name: old, password: old-password}
    differs: {queries: "muster masks the password, and spells the statement otherwise."}
  - name: keeps a password when told to
    postgresql_user: {name: old, password: another-one, no_password_changes: true}
  - name: changes a password
    postgresql_user: {name: old, password: "pä\u00ADss\u00A0word"}
    thorough: true
    differs: {queries: "muster masks the password, and spells the statement otherwise."}
  - name: removes a password
    postgresql_user: {name: old, password: ""}
    thorough: true
    differs: {queries: muster spells the statements otherwise.}
  - name: configures a user
    postgresql_user: {name: old, configuration: {work_mem: 16MB, app.mood: fine}}
    thorough: true
    differs: {queries: muster spells the statements otherwise.}
  - name: resets what is not configured
    postgresql_user: {name: old, configuration: {search_path: '"$user", public'}, quote_configuration_values: false, reset_unspecified_configuration: true}
    thorough: true
    differs: {queries: muster spells the statements otherwise.}
  - name: adds a group
    postgresql_user: {name: readers, role_attr_flags: NOLOGIN, db: postgres}
  - name: adds members
    postgresql_membership: {group: readers, target_roles: [clerk, old]}
    thorough: true
  - name: makes memberships exact
    postgresql_membership: {groups: [pg_monitor], target_role: old, state: exact}
    thorough: true
  - name: removes a member
    postgresql_membership: {group: readers, user: clerk, state: absent}
    thorough: true
  - name: passes over a member that is not there
    postgresql_membership: {group: readers, users: [nobody], fail_on_role: false}
  - name: fails for a group that is not there
    postgresql_membership: {group: nobody, users: [clerk]}
    fails: {unknown role: nobody}

  # Databases
  - name: creates a database, as public roles call it
    postgresql_db:
      name: shop
      lc_collate: C.UTF-8
      lc_ctype: C.UTF-8
      encoding: UTF-8
      template: template0
      login_host: localhost
      login_user: postgres
      login_unix_socket: /var/run/postgresql
      owner: postgres
    become_user: postgres
    thorough: true
  - name: changes a database's owner, limit and comment
    postgresql_db: {db: shop, owner: clerk, conn_limit: "20", comment: "Kim's shop", encoding: utf8, tablespace: pg_default}
    thorough: true
  - name: fails to change an encoding
    postgresql_db: {name: shop, encoding: LATIN1}
    fails: {cannot change: UTF8}
  - name: fails to change a collation
    postgresql_db: {name: shop, lc_collate: C}
    fails: {cannot change: C.UTF-8}
  - name: fails for an owner that is not there
    postgresql_db: {name: other, owner: nobody}
    fails: {unknown role: nobody}

  # Schemas and extensions
  - name: creates a schema
    postgresql_schema: {login_db: shop, name: sales, owner: clerk, comment: Tills}
    thorough: true
  - name: changes a schema's owner
    postgresql_schema: {database: shop, schema: sales, owner: postgres, comment: ""}
    thorough: true
  - name: creates an extension
    postgresql_ext: {db: shop, name: hstore, version: "1.4", schema: sales}
    thorough: true
  - name: leaves an extension at its version
    postgresql_ext: {db: shop, name: hstore}
  - name: updates an extension
    postgresql_ext: {login_db: shop, ext: hstore, version: latest}
    thorough: true
  - name: fails to go back to an older version
    postgresql_ext: {login_db: shop, name: hstore, version: "1.4"}
    fails: {no update path: hstore}
  - name: creates an extension with those it needs
    postgresql_ext: {login_db: shop, name: earthdistance, cascade: true, comment: Far}
  - name: fails for an extension that is not there
    postgresql_ext: {login_db: shop, name: coffee}
    fails: {unknown extension: coffee}
  - name: drops an extension
    postgresql_ext: {login_db: shop, name: cube, state: absent, cascade: true}
    thorough: true

  # Queries
  - name: runs several queries
    postgresql_query:
      login_db: shop
      query:
        - CREATE TABLE item (id serial, title text, tags int[])
        - CREATE TABLE sales.till (id int); CREATE VIEW cheap AS SELECT 1;
        - CREATE FUNCTION add(int, int) RETURNS int AS $$ SELECT $1 + $2; $$ LANGUAGE sql -- no more
  - name: inserts with positional arguments
    postgresql_query:
      db: shop
      query: INSERT INTO item (title, tags) VALUES (%s, %s) RETURNING id, title, tags, '100%%' AS share
      positional_args: ["it's \\ :a \"tea\"\n\\q", [4, 5]]
    thorough: true
    differs: {query: muster quotes otherwise.}
  - name: selects with named arguments
    postgresql_query:
      db: shop
      query: SELECT count(*), %(none)s::text AS none, %(yes)s AS yes, 1-%(less)s AS more FROM item WHERE id = %(id)s
      named_args: {id: 1, none: null, "yes": true, less: -1}
  - name: gives each type its value
    postgresql_query:
      db: shop
      query: >-
        SELECT 1.50 AS numeric, 2::float8 AS float, 9007199254740 AS big, '7' AS text, '' AS empty, NULL AS nothing,
        false AS no, '{"a": [1]}'::jsonb AS json, ARRAY[[1, 2], [3, NULL]] AS numbers, DATE '2030-01-02' AS day,
        TIMESTAMP '2030-01-02 03:04:05.6' AS moment, TIMESTAMPTZ '2030-01-02 03:04:05+00' AS zoned,
        INTERVAL '1 day 2 hours' AS span, 12::oid AS oid, 'a%' AS percent, '10.0.0.1'::inet AS inet
  - name: finds no rows
    postgresql_query: {db: shop, query: SELECT * FROM till, search_path: [sales]}
  - name: updates no rows
    postgresql_query: {db: shop, query: UPDATE item SET title = '' WHERE id = 0}
  - name: shows a setting
    postgresql_query: {db: shop, query: SHOW work_mem, session_role: clerk}
  - name: runs outside a transaction
    postgresql_query: {db: shop, query: VACUUM item, autocommit: true}
  - name: fails as a whole
    postgresql_query: {db: shop, query: [DELETE FROM item, SELECT * FROM coffee]}
    fails: {unknown table: coffee}
  - name: still has the rows
    postgresql_query: {db: shop, query: SELECT count(*) FROM item}

  # Privileges
  - name: grants on a database, as public roles call it
    postgresql_privs: {type: database, login_db: shop, roles: readers, privs: ALL, state: present, login_user: postgres, login_port: "5432"}
    become_user: postgres
    thorough: true
  - name: grants on tables
    postgresql_privs: {db: shop, objs: "item,cheap", privs: "select,INSERT", roles: "readers,old", grant_option: true}
    thorough: true
    differs: {queries: muster spells the statements otherwise.}
  - name: takes only the grant option
    postgresql_privs: {database: shop, obj: item, priv: INSERT, role: old, grant_option: false}
    thorough: true
  - name: revokes on all tables of a schema
    postgresql_privs: {db: shop, objs: ALL_IN_SCHEMA, privs: INSERT, roles: readers, state: absent}
    thorough: true
  - name: grants on all sequences
    postgresql_privs: {db: shop, type: sequence, objs: ALL_IN_SCHEMA, privs: USAGE, roles: PUBLIC}
  - name: has nothing to grant on
    postgresql_privs: {db: shop, type: sequence, schema: sales, objs: ALL_IN_SCHEMA, privs: USAGE, roles: old}
    differs: {queries: muster lists what it tried.}
  - name: grants on a function
    postgresql_privs: {db: shop, type: function, objs: "add(int:int)", privs: EXECUTE, roles: old}
    thorough: true
  - name: grants on a schema
    postgresql_privs: {db: shop, type: schema, objs: sales, privs: USAGE, roles: old}
  - name: grants on a parameter
    postgresql_privs: {db: shop, type: parameter, objs: log_statement, privs: "SET,ALTER_SYSTEM", roles: readers}
    differs: {queries: muster spells the statements otherwise.}
  - name: grants a group
    postgresql_privs: {db: shop, type: group, objs: readers, roles: clerk, admin_option: true}
    thorough: true
  - name: grants default privileges
    postgresql_privs: {db: shop, type: default_privs, objs: "TABLES,SEQUENCES", privs: "SELECT,UPDATE", roles: readers, target_roles: clerk}
    thorough: true
    differs: {queries: muster spells the statements otherwise.}
  - name: narrows default privileges
    postgresql_privs: {db: shop, type: default_privs, objs: TABLES, privs: SELECT, roles: readers, target_roles: clerk}
  - name: grants all default privileges
    postgresql_privs: {db: shop, type: default_privs, objs: ALL_DEFAULT, privs: ALL, roles: old, schema: sales, grant_option: true}
    differs: {queries: muster spells the statements otherwise.}
  - name: revokes default privileges
    postgresql_privs: {db: shop, type: default_privs, objs: ALL_DEFAULT, privs: ALL, roles: old, schema: sales, state: absent}
    differs: {queries: muster spells the statements otherwise.}
  - name: grants default privileges on schemas
    postgresql_privs: {db: shop, type: default_privs, objs: schemas, privs: usage, roles: readers}
  - name: fails for a role that is not there
    postgresql_privs: {db: shop, objs: item, privs: SELECT, roles: nobody}
    fails: {unknown role: nobody}
  - name: passes over a role that is not there
    postgresql_privs: {db: shop, objs: item, privs: DELETE, roles: "nobody,old", fail_on_role: false}
  - name: fails for a table that is not there
    postgresql_privs: {db: shop, objs: coffee, privs: SELECT, roles: old, state: absent}
    fails: {unknown table: coffee}
  - name: has those privileges
    command: >-
      psql -U postgres -At shop -c "SELECT relname, unnest(relacl)::text FROM pg_class WHERE oid > 16383 ORDER BY 1, 2"
      -c "SELECT defaclrole::regrole, defaclnamespace::regnamespace, defaclobjtype, defaclacl FROM pg_default_acl ORDER BY 3, 1, 2"
      -c "SELECT datacl FROM pg_database WHERE datname = 'shop'" -c "SELECT paracl FROM pg_parameter_acl" -c '\du' -c '\drds'

  # Settings
  - name: sets a parameter
    postgresql_set: {name: work_mem, value: 32mb}
    thorough: true
  - name: sets a parameter that needs a restart
    postgresql_set: {name: shared_preload_libraries, value: "pg_stat_statements, auto_explain"}
    differs: {queries: muster spells the statements otherwise., value: muster also gives the value that holds until then.}
  - name: sets a switch
    postgresql_set: {name: log_checkpoints, value: false}
  - name: resets a parameter
    postgresql_set: {name: work_mem, reset: true}
  - name: goes back to a default
    postgresql_set: {name: log_checkpoints, value: default}
    differs: {queries: muster spells the statements otherwise.}
  - name: fails for a parameter that is none
    postgresql_set: {name: coffee, value: "1"}
    fails: {unknown parameter: coffee}
  - name: has those settings
    shell: grep -v '^#' /var/lib/postgresql/*/main/postgresql.auto.conf

  # Dumps, and removal
  - name: dumps
    postgresql_db: {name: shop, state: dump, target: "/tmp/shop.{{ item }}", dump_extra_args: --no-acl}
    loop: [sql.gz, pgc]
    differs: {results.*.cmd: Ansible gives its command line., results.*.executed_commands: Ansible gives its command line.}
  - postgresql_db: {name: "{{ item }}", template: template0, encoding: UTF8}
    loop: [copy.sql.gz, copy.pgc]
  - name: restores
    postgresql_db: {name: "copy.{{ item }}", state: restore, target: "/tmp/shop.{{ item }}"}
    loop: [sql.gz, pgc]
    differs: {results.*.cmd: Ansible gives its command line., results.*.executed_commands: Ansible gives its command line.}
  - name: renames a database
    postgresql_db: {name: copy.pgc, state: rename, target: copy}
    thorough: true
  - name: has the rows there
    shell: for name in copy copy.sql.gz; do psql -U postgres -Atc 'SELECT count(*) FROM item' $name; done
  - name: fails to drop a schema that holds tables
    postgresql_schema: {db: shop, name: sales, state: absent}
    fails: {in use: sales}
  - name: drops a schema
    postgresql_schema: {db: shop, name: sales, state: absent, cascade_drop: true}
    thorough: true
  - name: fails to drop a user who owns something
    postgresql_user: {name: clerk, state: absent}
    fails: {in use: clerk}
  - name: leaves such a user when told to
    postgresql_user: {name: clerk, state: absent, fail_on_user: false}
  - name: drops a database
    postgresql_db: {name: shop, state: absent, force: true}
    thorough: true
  - name: drops a user
    postgresql_user: {name: clerk, state: absent}
    thorough: true
    differs: {queries: Ansible lists none in check mode.}
