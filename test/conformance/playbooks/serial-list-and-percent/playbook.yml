- hosts: all
  gather_facts: false
  serial: [1, "30%", 3]
  tasks:
    - debug:
        msg: "@@ {{ inventory_hostname }} {{ ansible_play_batch | join(',') }} @@"
      run_once: true
- hosts: all
  gather_facts: false
  serial: "10%"
  order: reverse_sorted
  tasks:
    - debug:
        msg: "@@ {{ inventory_hostname }} reverse {{ ansible_play_hosts_all | join(',') }} @@"
      when: inventory_hostname == 'h1'
