- debug:
    msg: "@@ {{ inventory_hostname }} inner {{ v }} {{ p }} {{ w }} {{ shared }} {{ ansible_parent_role_names | join(',') }} @@"
