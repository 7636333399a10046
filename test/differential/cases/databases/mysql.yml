volatile: [execution_time_ms, Position, full, release, suffix]
causes:
  unknown table: Table \S+ doesn't exist
  unknown variable: variable not available
  no primary: MASTER_HOST was not set
differs:
  connector_name: muster uses no driver.
  connector_version: muster uses no driver.
  attributes: muster does not manage a user's attributes.
tasks:
  - shell: printf '[client]\nsocket=/run/mysqld/mysqld.sock\n' > /root/.my.cnf; mariadb -e 'CREATE DATABASE shop; CREATE DATABASE bare'
  - name: runs several queries
    mysql_query:
      login_db: shop
      query:
        - CREATE TABLE item (id INT, title TEXT, weight DOUBLE, sold DATETIME)
        - INSERT INTO item (id, title) VALUES (1, '7'), (2, 'NULL'); -- no more
        - SELECT COUNT(*) FROM item
  - name: inserts with positional arguments
    mysql_query:
      login_db: shop
      query: INSERT INTO item VALUES (%s, %s, %s, %s)
      positional_args: [3, "it's \\ \"tea\";\n\\! <&>", 1.5, "2030-01-02 03:04:05"]
    differs: {executed_queries: muster quotes otherwise.}
  - name: gives each type its value
    mysql_query: {query: "SELECT *, '' AS `a \"b\"`, '1%' FROM shop.item"}
  - name: selects with named arguments
    mysql_query: {query: "SELECT id, %(none)s AS nothing FROM shop.item WHERE id IN %(ids)s", named_args: {ids: [1, 2], none: null}}
  - name: updates no rows
    mysql_query: {query: "UPDATE shop.item SET id = 1 WHERE id = 1"}
  - name: finds no rows
    mysql_query: {query: "SELECT * FROM shop.item WHERE id = 0", session_vars: {wait_timeout: 60}}
  - name: creates what is there already
    mysql_query: {query: "CREATE DATABASE IF NOT EXISTS shop"}
  - mysql_query: {query: CREATE SEQUENCE shop.ticket}
  - name: runs a SELECT only once
    mysql_query: {query: "SELECT NEXTVAL(shop.ticket) AS ticket"}
    loop: [1, 2]
  - name: keeps the server strict
    mysql_query: {query: "SELECT @@sql_mode LIKE '%%STRICT%%' AS strict, %s AS text", positional_args: ["1"]}
  - name: flushes
    mysql_query: {query: FLUSH PRIVILEGES}
  - name: creates a procedure
    mysql_query: {login_db: shop, query: "CREATE PROCEDURE brew() BEGIN SELECT 1 AS cups; END"}
  - name: calls it
    mysql_query: {login_db: shop, query: CALL brew()}
  - name: is skipped in check mode
    mysql_query: {query: DELETE FROM shop.item}
    check_mode: true
  - name: fails as a whole
    mysql_query: {login_db: shop, query: [DELETE FROM item, SELECT * FROM coffee], single_transaction: true}
    fails: {unknown table: coffee}
  - name: still has the rows
    mysql_query: {query: SELECT COUNT(*) AS n FROM shop.item}
  - name: lists accounts, as public roles call it
    mysql_query:
      query: >
        SELECT CONCAT(QUOTE(USER), '@', QUOTE(HOST)) AS user FROM mysql.user
        WHERE authentication_string="" AND USER NOT IN ('mariadb.sys') AND CONVERT(is_role USING utf8) = "N";
      login_unix_socket: /run/mysqld/mysqld.sock

  - name: tells the version
    mysql_info: {filter: version, login_unix_socket: /run/mysqld/mysqld.sock}
  - name: tells of databases and engines
    mysql_info: {filter: "databases,engines", return_empty_dbs: true, exclude_fields: db_size}
  - name: tells of users
    mysql_info: {filter: [users, users_info]}
  - mysql_info: {filter: ["!users", "!users_info"]}
    register: all
  - name: tells of settings and the rest
    debug:
      msg: >-
        {{ [all.keys() | reject('search', 'connector|deprecations') | sort, all.databases.shop, all.global_status.Uptime | type_debug] +
        ['datadir', 'port', 'log_error', 'long_query_time', 'read_only'] | map('extract', all.settings) | list }}

  - name: reads a variable
    mysql_variables: {variable: max_connections}
  - name: sets a variable
    mysql_variables: {variable: "{{ item.0 }}", value: "{{ item.1 }}"}
    loop: [[max_connections, 200], [max_connections, "200"], [read_only, 1], [read_only, "ON"], [long_query_time, 2.5], [long_query_time, 2.5], [slow_query_log_file, /tmp/slow.log]]
    differs: {results.6.queries: muster shows text in its quotes.}
  - name: fails for a variable that is none
    mysql_variables: {variable: coffee, value: 1}
    fails: {unknown variable: coffee}

  - name: requires TLS, and limits a user
    mysql_user: {name: guest, tls_requires: {SSL: null}, resource_limits: {MAX_USER_CONNECTIONS: 5}}
    thorough: true
    differs:
      password_changed: {muster: true, because: In check mode Ansible does not say.}
  - name: requires a certificate
    mysql_user: {name: guest, tls_requires: {subject: "/CN=o'guest", ISSUER: /CN=ca}}
    thorough: true
  - name: locks a user
    mysql_user: {name: guest, locked: true, tls_requires: {subject: "/CN=o'guest", ISSUER: /CN=ca}}
    thorough: true
    differs:
      msg: {muster: User updated, because: muster lists the statement under --diff.}
  - name: has that user
    command: mariadb -Ne 'SHOW CREATE USER guest@localhost'
  - mysql_user: {name: guest, tls_requires: {x509: null}}
  - name: meets empty requirements
    mysql_user: {name: guest, tls_requires: {}, priv: "shop.item:SELECT (title)", column_case_sensitive: false}
  - name: has that user now
    command: mariadb -Ne 'SHOW GRANTS FOR guest@localhost'
  - mysql_info: {filter: users_info}
    register: listed
  - name: tells of that user
    debug: {msg: "{{ listed.users_info | selectattr('name', '==', 'guest') | list }}"}

  - name: is no primary
    mysql_replication: {mode: getprimary}
  - name: is no replica
    mysql_replication: {mode: getreplica, login_user: root, login_password: unused}
  - name: cannot start a replica that has no primary
    mysql_replication: {mode: startreplica}
  - name: fails for that when told to
    mysql_replication: {mode: startreplica, fail_on_error: true}
    fails: no primary
  - shell: printf '[mysqld]\nlog_bin=binlog\nserver_id=7\n' > /etc/mysql/conf.d/log.cnf; service mariadb restart >/dev/null 2>&1 </dev/null
  - name: is a primary
    mysql_replication: {mode: getprimary}
  - name: names the primary, as public roles call it
    mysql_replication: {mode: changeprimary, master_host: 127.0.0.1, master_port: 1, master_user: copier, master_password: a-secret, master_log_file: binlog.000001, master_log_pos: "4", primary_ssl: false, primary_use_gtid: disabled, primary_delay: 3}
  - name: is a replica
    mysql_replication: {}
  - name: tells of replication
    mysql_info: {filter: "master_status,slave_status,slave_hosts"}
  - name: starts, stops and resets
    mysql_replication: {mode: "{{ item }}"}
    loop: [startreplica, startreplica, stopreplica, stopreplica, resetreplica, resetreplicaall, resetprimary]
  - name: is skipped in check mode too
    mysql_replication: {mode: getprimary}
    check_mode: true
