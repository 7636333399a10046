- debug:
    msg: "@@ {{ inventory_hostname }} dep @@"
