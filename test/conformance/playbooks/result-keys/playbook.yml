- hosts: all
  gather_facts: false
  tasks:
    - command: echo a
      register: a
      changed_when: false
    - command: "false"
      register: b
      failed_when: false
    - debug: msg=x
      register: c
    - set_fact: {x: 1}
      register: d
    - assert: {that: true}
      register: e
    - fail: msg=no
      register: f
      ignore_errors: true
    - debug: var=x
      register: g
    - debug: {msg: x, verbosity: 2}
      register: h
    - group_by: key=g
      register: i
    - add_host: name=n
      register: j
    - debug: msg={{ nowhere }}
      register: k
      ignore_errors: true
    - fail:
      loop: [1]
      register: l
      ignore_errors: true
    - ping:
      until: true
      register: m
    - include_vars: v.yml
      register: n
    - include_tasks: empty.yml
      register: o
    - debug:
        msg: "@@ {{ inventory_hostname }} {{ item }} {{ lookup('vars', item) | list | reject('in', ['ansible_facts', 'exception', 'warnings', 'deprecations', 'failed_when_suppressed_exception']) | sort | join(',') }} @@"
      loop: [a, b, c, d, e, f, g, h, i, j, k, l, m, n, o]
