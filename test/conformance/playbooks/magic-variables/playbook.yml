- hosts: all
  name: the play
  gather_facts: false
  remote_user: someone
  vars: {in_play: 1}
  tasks:
    - set_fact: {cached: 1, cacheable: true}
    - debug:
        msg: "@@ {{ inventory_hostname }} {{ ansible_play_name }} {{ inventory_file | basename }} {{ ansible_host }} {{ ansible_user | default('-') }} {{ ansible_verbosity }} {{ ansible_diff_mode }} {{ ansible_facts.cached }} {{ group_names | join(',') }} {{ groups | sort | join(',') }} @@"
    - debug:
        msg: "@@ {{ inventory_hostname }} {{ hostvars.h2.in_play is defined }} {{ hostvars.h2.given }} {{ hostvars.h2.inventory_hostname }} {{ hostvars.h2.ansible_host is defined }} {{ hostvars | list | join(',') }} {{ 'localhost' in hostvars }} {{ hostvars.nope is defined }} {{ hostvars.h2.groups is defined }} {{ role_name is defined }} @@"
    - meta: clear_facts
    - debug:
        msg: "@@ {{ inventory_hostname }} {{ cached is defined }} {{ ansible_facts.cached is defined }} @@"
