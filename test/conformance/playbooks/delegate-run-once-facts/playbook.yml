- hosts: h1:h2
  gather_facts: false
  tasks:
    - set_fact: {a: "{{ inventory_hostname }}"}
      delegate_to: h3
      run_once: true
    - set_fact: {b: "{{ inventory_hostname }}"}
      delegate_to: h3
      delegate_facts: true
      run_once: true
    - set_fact: {c: 1}
      delegate_facts: true
    - command: echo {{ inventory_hostname }}
      delegate_to: h3
      register: r
    - command: echo x
      delegate_to: "{{ nowhere | default(omit) }}"
    - debug:
        msg: "@@ {{ inventory_hostname }} {{ a }} {{ hostvars.h3.a is defined }} {{ b is defined }} {{ hostvars.h3.b }} {{ c }} {{ r.stdout }} @@"
