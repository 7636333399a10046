- hosts: all
  gather_facts: false
  tasks:
    - raw: "true"
      loop: [1, 2]
      ignore_unreachable: true
      register: r
    - debug:
        msg: "@@ {{ inventory_hostname }} {{ r is unreachable }} {{ r is failed }} {{ r.results | length }} @@"
    - raw: "true"
      loop: [1, 2]
    - debug:
        msg: "@@ {{ inventory_hostname }} after @@"
