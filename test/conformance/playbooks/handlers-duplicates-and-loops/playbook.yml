- hosts: all
  gather_facts: false
  roles: [one]
  tasks:
    - debug: msg={{ item }}
      changed_when: item == 'b'
      loop: [a, b]
      notify: "on {{ item }}"
    - debug: msg=x
      changed_when: true
      notify: [same, imported, topic]
    - command: "false"
      ignore_errors: true
      notify: never
    - block:
        - debug: msg=x
          changed_when: true
      notify: from block
  handlers:
    - name: same
      debug:
        msg: "@@ {{ inventory_hostname }} same first @@"
    - name: same
      debug:
        msg: "@@ {{ inventory_hostname }} same second @@"
    - name: on a
      debug:
        msg: "@@ {{ inventory_hostname }} on a @@"
    - name: on b
      debug:
        msg: "@@ {{ inventory_hostname }} on b @@"
    - name: never
      debug:
        msg: "@@ {{ inventory_hostname }} never @@"
    - name: from block
      debug:
        msg: "@@ {{ inventory_hostname }} from block @@"
    - name: twin
      listen: topic
      debug:
        msg: "@@ {{ inventory_hostname }} twin first @@"
    - name: twin
      listen: topic
      debug:
        msg: "@@ {{ inventory_hostname }} twin second @@"
    - import_tasks: more.yml
