- debug:
    msg: "@@ {{ inventory_hostname }} b @@"
