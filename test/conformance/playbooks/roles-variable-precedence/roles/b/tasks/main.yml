- debug:
    msg: "@@ {{ inventory_hostname }} b {{ v }} {{ p }} {{ w }} {{ shared }} @@"
