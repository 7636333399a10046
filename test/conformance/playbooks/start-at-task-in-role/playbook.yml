- hosts: all
  gather_facts: false
  roles: [r]
  tasks:
    - debug:
        msg: "@@ {{ inventory_hostname }} task @@"
