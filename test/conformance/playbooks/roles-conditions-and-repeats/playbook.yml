- hosts: all
  gather_facts: false
  roles:
    - {role: a, when: inventory_hostname == 'h1'}
    - {role: b}
    - {role: b, tags: x}
    - {role: b, vars: {k: 1}}
  tasks:
    - include_role: {name: b, allow_duplicates: false}
    - include_role: {name: b, allow_duplicates: false}
    - import_role: {name: a}
    - include_role: {name: ends}
    - debug:
        msg: "@@ {{ inventory_hostname }} after @@"
