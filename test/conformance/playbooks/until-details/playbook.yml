- hosts: all
  gather_facts: false
  tasks:
    - command: "false"
      register: a
      until: a.rc == 0
      delay: 0
      ignore_errors: true
    - command: "false"
      register: b
      until: true
      ignore_errors: true
    - command: "true"
      register: c
      until: false
      retries: 0
      ignore_errors: true
    - command: "false"
      register: d
      retries: 1
      delay: 0
      failed_when: false
    - command: "true"
      register: e
      until: false
      retries: "{{ 1 }}"
      delay: 0
      failed_when: false
      ignore_errors: true
    - command: "true"
      loop: [1, 2]
      register: looped
      until: false
      retries: 1
      delay: 0
      failed_when: false
    - command: "true"
      register: f
      until: f.attempts == 2
      delay: 0
    - debug:
        msg: "@@ {{ inventory_hostname }} {{ item }} {{ lookup('vars', item).attempts | default('-') }} {{ lookup('vars', item) is failed }} @@"
      loop: [a, b, c, d, e, f, looped]
