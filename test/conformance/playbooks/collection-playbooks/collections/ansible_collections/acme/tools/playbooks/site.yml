- hosts: localhost
  gather_facts: false
  roles: [greet]
