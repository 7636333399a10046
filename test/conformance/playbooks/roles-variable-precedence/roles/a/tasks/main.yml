- debug:
    msg: "@@ {{ inventory_hostname }} a {{ d }} {{ v }} {{ p }} {{ w }} {{ f }} {{ shared }} {{ dep_var }} {{ layered }} @@"
- debug:
    msg: "@@ {{ inventory_hostname }} a task {{ v }} {{ w }} {{ p }} @@"
  vars: {v: task, w: task, p: task}
- include_role: {name: inner}
