- name: Restart MariaDB
  service:
    name: mariadb
    state: restarted
