- hosts: all
  gather_facts: false
  tasks:
    - block:
        - include_tasks: a.yml
          ignore_errors: true
      rescue:
        - debug:
            msg: "@@ {{ inventory_hostname }} not inherited @@"
    - block:
        - include_tasks: "{{ 'absent' }}.yml"
      rescue:
        - debug:
            msg: "@@ {{ inventory_hostname }} missing file rescued @@"
    - include_tasks: "{{ item }}.yml"
      loop: [b, b, c]
      when: item != 'c'
    - include_tasks: b.yml
      loop: []
    - include_tasks: b.yml
      loop: [1, 2]
      when: false
