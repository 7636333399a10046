- name: in role
  listen: topic
  debug:
    msg: "@@ {{ inventory_hostname }} in role {{ from_role }} @@"
