- debug:
    msg: "@@ {{ inventory_hostname }} a @@"
