- hosts: all
  gather_facts: false
  tasks:
    - debug:
        msg: "@@ {{ inventory_hostname }} before @@"
    - debug: msg=x
      notify: "{{ 'nope' }}"
    - debug:
        msg: "@@ {{ inventory_hostname }} unchanged is fine @@"
