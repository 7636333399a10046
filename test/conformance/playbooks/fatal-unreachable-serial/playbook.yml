- hosts: dead1:h1:h2:h3
  gather_facts: false
  any_errors_fatal: true
  serial: 2
  tasks:
    - raw: "true"
    - debug:
        msg: "@@ {{ inventory_hostname }} after @@"
- hosts: all
  gather_facts: false
  tasks:
    - debug:
        msg: "@@ {{ inventory_hostname }} next play @@"
