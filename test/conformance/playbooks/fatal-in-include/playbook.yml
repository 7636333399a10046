- hosts: all
  gather_facts: false
  tasks:
    - include_tasks: more.yml
      when: inventory_hostname != 'h3'
    - debug:
        msg: "@@ {{ inventory_hostname }} after @@"
