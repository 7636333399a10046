- debug:
    msg: "@@ {{ inventory_hostname }} inner {{ v }} {{ p }} {{ shared }} {{ ansible_parent_role_names | join(',') }} @@"
