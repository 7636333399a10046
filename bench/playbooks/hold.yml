# Every host has its connection open from the first task to the last.
- hosts: all
  gather_facts: false
  tasks:
    - command: "true"
    - command: "true"
