- hosts: all
  gather_facts: false
  tasks:
    - debug: msg=x
      changed_when: true
      notify: [breaks, later]
  post_tasks:
    - debug:
        msg: "@@ {{ inventory_hostname }} post @@"
  handlers:
    - name: breaks
      fail:
      when: inventory_hostname == 'h1'
    - name: later
      debug:
        msg: "@@ {{ inventory_hostname }} later @@"
