- name: Install MariaDB
  apt:
    name: mariadb-server
    cache_valid_time: 3600

- name: Listen for the application
  template:
    src: listen.cnf.j2
    dest: /etc/mysql/mariadb.conf.d/90-listen.cnf
    mode: "0644"
  notify: Restart MariaDB

- name: Start MariaDB
  service:
    name: mariadb
    state: started
    enabled: true

- name: Create the database
  mysql_db:
    name: "{{ app_name }}"
    encoding: utf8mb4
    login_unix_socket: /run/mysqld/mysqld.sock

- name: Let the application in
  mysql_user:
    name: "{{ app_name }}"
    host: "%"
    password: "{{ db_password }}"
    priv: "{{ app_name }}.*:CREATE,SELECT,INSERT"
    login_unix_socket: /run/mysqld/mysqld.sock
