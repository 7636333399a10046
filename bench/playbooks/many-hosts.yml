# Adds `size` hosts, then reads a variable of each through hostvars.
- hosts: localhost
  gather_facts: false
  tasks:
    - add_host: {name: "node{{ item }}", groups: nodes, number: "{{ item }}"}
      loop: "{{ range(size | int) | list }}"
    - assert:
        that: groups.nodes | map('extract', hostvars, 'number') | sum == range(size | int) | sum
