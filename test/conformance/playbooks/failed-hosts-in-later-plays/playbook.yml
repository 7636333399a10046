- hosts: all
  gather_facts: false
  tasks:
    - fail:
      when: inventory_hostname == 'h1'
- hosts: h1
  gather_facts: false
  tasks:
    - debug:
        msg: "@@ {{ inventory_hostname }} only the failed @@"
- hosts: all
  gather_facts: false
  serial: 2
  tasks:
    - debug:
        msg: "@@ {{ inventory_hostname }} batch {{ ansible_play_batch | join(',') }} @@"
    - fail:
      when: inventory_hostname == 'h2'
- hosts: all
  gather_facts: false
  tasks:
    - debug:
        msg: "@@ {{ inventory_hostname }} last @@"
