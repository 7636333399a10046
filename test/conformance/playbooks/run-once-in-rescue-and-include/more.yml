- debug:
    msg: "@@ {{ inventory_hostname }} included @@"
