- hosts: all
  gather_facts: false
  tasks:
    - block: [{name: step 1, debug: {msg: "@@ one @@"}}]
    - block: [{name: step 2, debug: {msg: "@@ two @@"}}]
    - block: [{name: step 3, debug: {msg: "@@ three @@"}}]
