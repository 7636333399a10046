- hosts: all
  gather_facts: false
  vars: {name_of: target, target: "@@ by name @@", checks: ["1 < 2", "2 < 3"], n: 1}
  tasks:
    - debug: var=target
    - debug: {var: "{{ name_of }}"}
    - debug: {msg: ["@@ one @@", "@@ two @@"]}
    - assert: {that: "{{ checks }}", success_msg: "@@ checks @@"}
    - assert: {that: n == 1, quiet: true, success_msg: "@@ quiet @@"}
    - assert: {that: "{{ n == 1 }}"}
    - assert: {that: "item > 0"}
      loop: [1, 2]
    - set_fact: {"bad name": 1}
      ignore_errors: true
    - set_fact:
      ignore_errors: true
