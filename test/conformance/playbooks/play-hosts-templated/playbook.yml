- hosts: "{{ target }}"
  gather_facts: false
  vars: {target: [h1, h3]}
  tasks:
    - debug:
        msg: "@@ {{ inventory_hostname }} listed @@"
    - set_fact: {chosen: h2}
- hosts: "{{ hostvars.h1.chosen }}"
  gather_facts: false
  tasks:
    - debug:
        msg: "@@ {{ inventory_hostname }} chosen @@"
- hosts: "{{ groups.all | last }}"
  gather_facts: false
  serial: "{{ 1 }}"
  tasks:
    - debug:
        msg: "@@ {{ inventory_hostname }} last @@"
