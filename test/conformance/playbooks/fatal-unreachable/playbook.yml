- hosts: all
  gather_facts: false
  any_errors_fatal: true
  tasks:
    - raw: "true"
    - debug:
        msg: "@@ {{ inventory_hostname }} after @@"
- hosts: localhost
  gather_facts: false
  tasks:
    - debug:
        msg: "@@ {{ inventory_hostname }} next play @@"
