# Configures Debian or Ubuntu hosts in the groups db, app and web. On hosts of your own:
#   muster run -i INVENTORY site.yml
- name: Database
  hosts: db
  become: true
  roles: [database]

- name: Application
  hosts: app
  become: true
  roles: [application]

- name: Proxy
  hosts: web
  become: true
  roles: [proxy]
