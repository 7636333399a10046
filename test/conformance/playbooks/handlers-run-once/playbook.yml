- hosts: all
  gather_facts: false
  tasks:
    - debug: msg=x
      changed_when: true
      run_once: true
      notify: a
    - debug: msg=x
      changed_when: inventory_hostname != 'h1'
      notify: b
  handlers:
    - name: a
      debug:
        msg: "@@ {{ inventory_hostname }} a @@"
    - name: b
      run_once: true
      debug:
        msg: "@@ {{ inventory_hostname }} b @@"
