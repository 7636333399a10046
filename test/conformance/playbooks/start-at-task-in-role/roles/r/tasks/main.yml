- debug:
    msg: "@@ {{ inventory_hostname }} first @@"
- name: second step
  debug:
    msg: "@@ {{ inventory_hostname }} second @@"
