- hosts: h1
  gather_facts: false
  tasks:
    - fail:
- hosts: localhost
  gather_facts: false
  tasks:
    - debug:
        msg: "@@ {{ inventory_hostname }} next @@"
