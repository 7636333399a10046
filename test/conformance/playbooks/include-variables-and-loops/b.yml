- debug:
    msg: "@@ {{ inventory_hostname }} b {{ trail is string }} @@"
