- hosts: all
  gather_facts: false
  max_fail_percentage: 0
  tasks:
    - raw: "true"
    - debug:
        msg: "@@ {{ inventory_hostname }} after @@"
    - block:
        - fail:
          when: inventory_hostname == 'h1'
      rescue:
        - debug:
            msg: "@@ {{ inventory_hostname }} rescued @@"
    - block:
        - fail:
          when: inventory_hostname == 'h1'
      always:
        - debug:
            msg: "@@ {{ inventory_hostname }} always @@"
    - debug:
        msg: "@@ {{ inventory_hostname }} end @@"
