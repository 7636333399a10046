- debug:
    msg: "@@ {{ inventory_hostname }} d @@"
