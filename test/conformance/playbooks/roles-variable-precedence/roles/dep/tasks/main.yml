- debug:
    msg: "@@ {{ inventory_hostname }} dep {{ v }} {{ p }} {{ layered }} {{ shared }} {{ role_name }} @@"
