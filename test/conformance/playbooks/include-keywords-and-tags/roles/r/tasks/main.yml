- debug:
    msg: "@@ {{ inventory_hostname }} role untagged @@"
- debug:
    msg: "@@ {{ inventory_hostname }} role tagged @@"
  tags: pick
