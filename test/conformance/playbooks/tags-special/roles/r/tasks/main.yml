- debug:
    msg: "@@ {{ inventory_hostname }} role @@"
