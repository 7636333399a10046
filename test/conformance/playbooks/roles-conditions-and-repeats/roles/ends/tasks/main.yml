- meta: end_role
  when: inventory_hostname == 'h1'
- debug:
    msg: "@@ {{ inventory_hostname }} not ended @@"
