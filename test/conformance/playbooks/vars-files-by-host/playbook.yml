- hosts: all
  gather_facts: false
  vars_files: ["{{ inventory_hostname }}.yml", "{{ later }}.yml"]
  tasks:
    - debug:
        msg: "@@ {{ inventory_hostname }} {{ own }} {{ late | default('-') }} @@"
