- hosts: all
  gather_facts: false
  tasks:
    - set_fact: {all: "{{ all | default([]) + [item] }}"}
      loop: [a, b, c]
    - set_fact: {first: "{{ item }}"}
      loop: [a, b, c]
      when: first is undefined
    - command: echo {{ item }}{{ r.stdout | default('') }}
      loop: [x, y]
      register: r
    - set_fact: {partly: "{{ 6 // item }}"}
      loop: [1, 0]
      ignore_errors: true
    - shell: echo x >> {{ item }}.log; grep -c x {{ item }}.log
      loop: [p, q]
      register: u
      until: u.stdout == '2'
      delay: 0
    - debug:
        msg: "@@ {{ inventory_hostname }} {{ all | join(',') }} {{ first }} {{ r.results | map(attribute='stdout') | join(',') }} {{ partly | default('unset') }} {{ u.results | map(attribute='attempts') | join(',') }} @@"
