- hosts: all
  gather_facts: false
  tasks:
    - run_once: true
      block:
        - debug:
            msg: "@@ {{ inventory_hostname }} once @@"
        - debug:
            msg: "@@ {{ inventory_hostname }} overridden @@"
          run_once: false
    - delegate_to: localhost
      delegate_facts: true
      block:
        - set_fact: {"from_{{ inventory_hostname }}": 1}
    - check_mode: true
      block:
        - command: echo
          register: r
        - debug:
            msg: "@@ {{ inventory_hostname }} {{ r is skipped }} {{ ansible_check_mode }} {{ hostvars.localhost.from_h2 }} @@"
    - when: inventory_hostname == 'h1'
      block:
        - fail:
      rescue:
        - debug:
            msg: "@@ {{ inventory_hostname }} rescue @@"
      always:
        - debug:
            msg: "@@ {{ inventory_hostname }} always @@"
