- hosts: all
  gather_facts: false
  tasks:
    - block:
        - meta: end_host
          when: inventory_hostname == 'h1'
        - fail:
          when: inventory_hostname == 'h2'
      rescue:
        - meta: end_host
      always:
        - debug:
            msg: "@@ {{ inventory_hostname }} always @@"
    - meta: end_play
      when: inventory_hostname == 'h1'
    - debug:
        msg: "@@ {{ inventory_hostname }} after @@"
- hosts: all
  gather_facts: false
  tasks:
    - meta: end_play
      when: inventory_hostname == 'h2'
    - debug:
        msg: "@@ {{ inventory_hostname }} second @@"
    - block:
        - meta: end_play
      always:
        - debug:
            msg: "@@ {{ inventory_hostname }} always after end_play @@"
