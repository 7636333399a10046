differs:
  attributes: muster does not manage a user's attributes.
tasks:
  - shell: printf '[client]\nsocket=/run/mysqld/mysqld.sock\n' > /root/.my.cnf
  - name: creates databases
    mysql_db: {name: [shop, "odd 'name`"], encoding: utf8mb4, collation: utf8mb4_bin, login_unix_socket: /run/mysqld/mysqld.sock}
    thorough: true
  - shell: echo 'CREATE TABLE item (id INT, title TEXT); INSERT INTO item VALUES (1, "tea");' | gzip > /tmp/items.sql.gz
  - name: imports a compressed file
    mysql_db: {name: shop, state: import, login_unix_socket: /run/mysqld/mysqld.sock, target: /tmp/items.sql.gz}
    differs:
      executed_commands: Ansible lists its own command lines.
      msg: Ansible's is empty.
  - name: fails for an import with an error in it
    mysql_db: {name: shop, state: import, login_unix_socket: /run/mysqld/mysqld.sock, target: /tmp/items.sql.gz}
    fails: {already there: item}
  - name: dumps
    mysql_db: {name: shop, state: dump, login_unix_socket: /run/mysqld/mysqld.sock, target: /tmp/shop.sql.xz, single_transaction: true}
    differs:
      executed_commands: Ansible lists its own command lines.
      msg: Ansible's is empty.
  - name: imports into a new database
    mysql_db: {name: copy, state: import, login_unix_socket: /run/mysqld/mysqld.sock, target: /tmp/shop.sql.xz}
    differs:
      executed_commands: Ansible lists its own command lines.
      msg: Ansible's is empty.
  - name: has the rows there
    command: mariadb -Ne 'SELECT * FROM copy.item'
  - name: fails to dump what is not there
    mysql_db: {name: coffee, state: dump, login_unix_socket: /run/mysqld/mysqld.sock, target: /tmp/coffee.sql}
    fails: {unknown database: coffee}
  - name: drops a database
    mysql_db: {db: copy, state: absent}
    thorough: true

  - name: adds a user
    mysql_user: {name: clerk, password: "it's a \\ \"secret\" #1", priv: "shop.*:SELECT,INSERT"}
    thorough: true
    differs:
      password_changed: {muster: true, because: In check mode Ansible does not say.}
  - name: logs in as that user
    mysql_db: {name: shop, login_user: clerk, login_password: "it's a \\ \"secret\" #1"}
  - name: fails with a wrong password
    mysql_db: {name: shop, login_user: clerk, login_password: mistaken}
    fails: {login refused: clerk}
  - name: tries root first when told to
    mysql_db: {name: shop, login_user: clerk, login_password: mistaken, check_implicit_admin: true}
  - name: replaces privileges
    mysql_user: {name: clerk, priv: {"shop.item": "SELECT (id,title),UPDATE", "*.*": "PROCESS"}}
    thorough: true
    differs:
      msg: muster lists the grants under --diff.
  - name: appends privileges
    mysql_user: {name: clerk, priv: "shop.*:ALL,GRANT", append_privs: true}
    thorough: true
    differs:
      msg: muster lists the grants under --diff.
  - name: subtracts privileges
    mysql_user: {name: clerk, priv: "*.*:PROCESS", subtract_privs: true}
    differs:
      msg: muster lists the grants under --diff.
  - name: keeps a password that is only for creation
    mysql_user: {name: clerk, password: another-one, update_password: on_create}
  - name: changes a password
    mysql_user: {name: clerk, password: another-one}
    thorough: true
    differs:
      msg: {muster: Password updated (new style), because: Ansible words it otherwise in check mode.}
  - name: has those grants
    shell: mariadb -Ne 'SHOW GRANTS FOR clerk@localhost' | sed 's/PASSWORD.*//; s/(`title`, `id`)/(`id`, `title`)/' | sort
  - name: fails for a privilege that is none
    mysql_user: {name: clerk, priv: "other.*:BREW", append_privs: true}
    fails: {bad value: 1064}
  - mysql_user: {name: clerk, host: "%", password: another-one}
  - name: removes a user at every host
    mysql_user: {name: clerk, host_all: true, state: absent}
    thorough: true
