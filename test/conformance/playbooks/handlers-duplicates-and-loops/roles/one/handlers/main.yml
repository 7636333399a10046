- name: same
  debug:
    msg: "@@ {{ inventory_hostname }} same in role @@"
