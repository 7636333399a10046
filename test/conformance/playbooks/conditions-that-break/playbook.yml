- hosts: all
  gather_facts: false
  tasks:
    - command: echo a
      register: a
      changed_when: a.nope
      ignore_errors: true
    - command: echo a
      register: b
      failed_when: b.nope
      ignore_errors: true
    - debug: msg=x
      when: nowhere
      register: c
      ignore_errors: true
    - debug: msg={{ nowhere }}
      failed_when: false
      register: d
      ignore_errors: true
    - command: echo a
      register: e
      until: e.nope
      retries: 1
      delay: 0
      ignore_errors: true
    - debug: var=nowhere
      register: f
    - debug:
        msg: "@@ {{ inventory_hostname }} {{ [a, b, c, d, e, f] | map(attribute='failed') | join(',') }} {{ a.stdout | default('-') }} {{ b.stdout | default('-') }} {{ e.stdout | default('-') }} @@"
