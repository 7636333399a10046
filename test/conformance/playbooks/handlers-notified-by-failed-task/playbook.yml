- hosts: all
  gather_facts: false
  tasks:
    - block:
        - debug: msg=x
          changed_when: true
          notify: before
        - command: "false"
          notify: by failure
      rescue:
        - debug: msg=x
          changed_when: true
          notify: in rescue
  handlers:
    - name: before
      debug:
        msg: "@@ {{ inventory_hostname }} before @@"
    - name: by failure
      debug:
        msg: "@@ {{ inventory_hostname }} by failure @@"
    - name: in rescue
      debug:
        msg: "@@ {{ inventory_hostname }} in rescue @@"
