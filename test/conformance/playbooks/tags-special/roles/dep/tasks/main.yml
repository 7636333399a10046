- debug:
    msg: "@@ {{ inventory_hostname }} dependency @@"
