- hosts: localhost
  gather_facts: false
  tasks:
    - command: "true"
