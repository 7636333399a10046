- hosts: localhost
  gather_facts: false
  tasks:
    - debug: {msg: "@@ {{ word }} in {{ playbook_dir | basename }} @@"}
