- hosts: all
  gather_facts: false
  tasks:
    - include_tasks: a.yml
      loop: "{{ [1, 2] if inventory_hostname == 'h1' else [2] }}"
      vars: {doubled: "{{ item * 2 }}"}
    - debug:
        msg: "@@ {{ inventory_hostname }} {{ trail | join(',') }} {{ doubled is defined }} @@"
    - import_tasks: b.yml
      vars: {trail: imported}
    - include_tasks: b.yml
      vars: {trail: included}
    - include_tasks: sub/c.yml
