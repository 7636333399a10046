- hosts: all
  gather_facts: false
  vars: {d: play, v: play, p: play, w: play}
  pre_tasks:
    - set_fact: {p: fact, f: fact}
    - debug:
        msg: "@@ {{ inventory_hostname }} pre {{ only_default }} {{ v }} {{ w }} {{ dep_var }} @@"
  roles:
    - {role: a, p: param, vars: {w: entry, f: entry}}
    - b
  tasks:
    - debug:
        msg: "@@ {{ inventory_hostname }} post {{ d }} {{ v }} {{ p }} {{ w }} {{ shared }} {{ role_names | join(',') }} {{ ansible_role_names | sort | join(',') }} @@"
