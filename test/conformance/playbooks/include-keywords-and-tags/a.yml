- debug:
    msg: "@@ {{ inventory_hostname }} {{ how | default('plain') }} untagged @@"
- debug:
    msg: "@@ {{ inventory_hostname }} {{ how | default('plain') }} tagged @@"
  tags: pick
