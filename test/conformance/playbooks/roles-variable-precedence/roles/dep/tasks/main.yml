- debug:
    msg: "@@ {{ inventory_hostname }} dep {{ v }} {{ p }} {{ w }} {{ layered }} {{ shared }} {{ role_name }} @@"
