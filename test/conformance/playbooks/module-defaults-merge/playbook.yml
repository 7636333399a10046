- hosts: all
  gather_facts: false
  module_defaults:
    debug: {msg: play}
    command: {chdir: sub}
  tasks:
    - debug:
      register: a
    - command: cat here.txt
      register: b
    - debug:
      module_defaults: {debug: {}}
      register: c
    - ping: "{{ {'data': 'whole'} }}"
      register: d
    - ping:
      args: "{{ {'data': 'args'} }}"
      register: e
    - debug:
        msg: "@@ {{ inventory_hostname }} {{ a.msg }} {{ b.stdout }} {{ c.msg | length }} {{ d.ping }} {{ e.ping }} @@"
