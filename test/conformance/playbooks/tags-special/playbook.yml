- hosts: all
  gather_facts: false
  roles:
    - {role: r, tags: [of_role]}
  tasks:
    - debug:
        msg: "@@ {{ inventory_hostname }} untagged @@"
    - debug:
        msg: "@@ {{ inventory_hostname }} tagged @@"
      tags: a,b
    - debug:
        msg: "@@ {{ inventory_hostname }} never @@"
      tags: never
    - debug:
        msg: "@@ {{ inventory_hostname }} always and b @@"
      tags: [always, c]
