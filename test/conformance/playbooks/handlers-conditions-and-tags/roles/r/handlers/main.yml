- name: of role
  debug:
    msg: "@@ {{ inventory_hostname }} of role @@"
