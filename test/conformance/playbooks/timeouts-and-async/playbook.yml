- hosts: all
  gather_facts: false
  vars: {ansible_async_dir: "{{ playbook_dir }}/jobs"}
  tasks:
    - command: sleep 20
      timeout: 1
      register: a
      ignore_errors: true
    - command: sleep 20
      async: 1
      poll: 1
      register: b
      ignore_errors: true
    - shell: exit 3
      async: 10
      poll: 1
      register: c
      ignore_errors: true
    - async_status: jid=j1.2
      register: d
      ignore_errors: true
    - debug:
        msg: "@@ {{ inventory_hostname }} {{ a is failed }} {{ a.timedout.period }} {{ b is failed }} {{ c.rc }} {{ d.finished }} {{ d.msg }} @@"
