- include_tasks: d.yml
- debug:
    msg: "@@ {{ inventory_hostname }} {{ lookup('file', 'near.txt') }} @@"
