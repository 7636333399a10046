- hosts: all
  gather_facts: false
  tasks:
    - include_role: {name: r}
      when: inventory_hostname == 'h1'
    - debug: msg=x
      changed_when: true
      notify: [in role, own]
    - include_role: {name: r}
  handlers:
    - name: own
      debug:
        msg: "@@ {{ inventory_hostname }} own {{ from_role | default('-') }} @@"
