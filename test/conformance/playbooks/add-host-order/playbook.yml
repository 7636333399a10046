- hosts: h1
  gather_facts: false
  tasks:
    - add_host: {name: "{{ item }}", groups: g, ansible_connection: local}
      loop: [z, a]
- hosts: all
  gather_facts: false
  tasks:
    - debug:
        msg: "@@ {{ inventory_hostname }} {{ ansible_play_hosts | join(',') }} {{ groups.all | join(',') }} {{ groups.ungrouped | join(',') }} @@"
      run_once: true
    - meta: refresh_inventory
    - debug:
        msg: "@@ {{ inventory_hostname }} {{ groups.g | join(',') }} @@"
      run_once: true
