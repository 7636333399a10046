- hosts: all
  gather_facts: true
  gather_subset: ["!all"]
  ignore_unreachable: true
  tasks:
    - block:
        - ping:
          register: r
          changed_when: true
          notify: h
      rescue:
        - debug:
            msg: "@@ {{ inventory_hostname }} rescue @@"
    - debug:
        msg: "@@ {{ inventory_hostname }} {{ r.unreachable | default('-') }} {{ r.failed | default('-') }} {{ r.changed }} {{ r is skipped }} @@"
    - ping:
      ignore_unreachable: false
    - debug:
        msg: "@@ {{ inventory_hostname }} end @@"
  handlers:
    - name: h
      debug:
        msg: "@@ {{ inventory_hostname }} handler @@"
