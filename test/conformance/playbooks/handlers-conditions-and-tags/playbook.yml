- hosts: all
  gather_facts: false
  roles:
    - {role: r, when: go}
  tasks:
    - set_fact: {go: false}
      tags: t
    - debug: msg=x
      changed_when: true
      notify: [looped, conditional]
      tags: t
    - meta: flush_handlers
    - debug:
        msg: "@@ {{ inventory_hostname }} after flush @@"
      tags: t
  vars: {go: true}
  handlers:
    - name: looped
      debug:
        msg: "@@ {{ inventory_hostname }} looped {{ item }} @@"
      loop: [1, 2]
      tags: other
    - name: conditional
      debug:
        msg: "@@ {{ inventory_hostname }} conditional @@"
      when: inventory_hostname == 'h2'
