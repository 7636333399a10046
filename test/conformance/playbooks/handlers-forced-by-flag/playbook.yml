- hosts: all
  gather_facts: false
  pre_tasks:
    - debug: msg=x
      changed_when: true
      notify: [a, b]
    - fail:
      when: inventory_hostname == 'h1'
  tasks:
    - debug:
        msg: "@@ {{ inventory_hostname }} tasks @@"
  handlers:
    - name: a
      fail:
      when: inventory_hostname == 'h2'
    - name: b
      debug:
        msg: "@@ {{ inventory_hostname }} b @@"
