- fail:
  when: inventory_hostname == 'h1'
  any_errors_fatal: true
- debug:
    msg: "@@ {{ inventory_hostname }} rest @@"
