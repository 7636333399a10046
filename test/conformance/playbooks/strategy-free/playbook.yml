- hosts: all
  gather_facts: false
  strategy: free
  tasks:
    - fail:
      when: inventory_hostname == 'h2'
    - include_tasks: more.yml
    - debug: msg=x
      changed_when: true
      notify: h
  handlers:
    - name: h
      debug:
        msg: "@@ {{ inventory_hostname }} handler @@"
- hosts: all
  gather_facts: false
  tasks:
    - debug:
        msg: "@@ {{ inventory_hostname }} next @@"
