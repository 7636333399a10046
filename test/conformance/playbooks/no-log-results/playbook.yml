- hosts: all
  gather_facts: false
  tasks:
    - debug:
        msg: "@@ {{ inventory_hostname }} hidden @@"
      no_log: true
    - debug:
        msg: "@@ {{ inventory_hostname }} hidden {{ item }} @@"
      loop: [1]
      no_log: true
    - command: echo kept
      no_log: true
      register: r
    - debug:
        msg: "@@ {{ inventory_hostname }} {{ r.stdout }} @@"
