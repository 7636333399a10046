- hosts: all
  gather_facts: false
  become: true
  become_user: play
  become_exe: sh switch.sh exe
  become_flags: --mark=flags
  remote_user: login
  vars:
    nothing: "{{ unset | default(omit) }}"
  roles:
    - {role: inner, become_user: role, way: entry}
  tasks:
    - raw: printenv BECAME
      become: "{{ nothing }}"
      become_user: "{{ nothing }}"
      become_exe: "{{ nothing }}"
      become_flags: "{{ nothing }}"
      become_method: "{{ nothing }}"
      connection: "{{ nothing }}"
      register: task
    - become_user: block
      block:
        - raw: printenv BECAME
          become_user: "{{ nothing }}"
          register: block
    - raw: printenv BECAME
      vars: {ansible_become_user: "{{ nothing }}"}
      register: variable
    - raw: printenv BECAME
      vars: {ansible_become_user: "{{ none }}"}
      register: null_variable
    - include_role: {name: inner, apply: {become_user: applied}}
      vars: {way: apply}
    - debug: {msg: "@@ {{ item }} {{ lookup('vars', item).stdout | trim }} @@"}
      loop: [task, block, variable, null_variable]
    - debug: {msg: "@@ reads {{ ansible_connection }} @@"}
      connection: "{{ nothing }}"
