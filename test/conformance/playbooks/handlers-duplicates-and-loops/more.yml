- name: imported
  debug:
    msg: "@@ {{ inventory_hostname }} imported @@"
