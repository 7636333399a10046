- hosts: all
  gather_facts: false
  tasks:
    - set_fact: {a: fact}
      loop: [1]
    - command: echo
      register: b
    - debug:
        msg: "@@ {{ inventory_hostname }} {{ a }} {{ b }} {{ n | type_debug }} {{ j.k | type_debug }} {{ f }} {{ t }} {{ s }} @@"
