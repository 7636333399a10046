- hosts: all
  gather_facts: false
  tasks:
    - block:
        - debug: msg=x
          changed_when: true
          notify: [breaks, later]
        - meta: flush_handlers
        - debug:
            msg: "@@ {{ inventory_hostname }} flushed @@"
      rescue:
        - debug:
            msg: "@@ {{ inventory_hostname }} rescued @@"
    - debug:
        msg: "@@ {{ inventory_hostname }} after @@"
  handlers:
    - name: breaks
      fail:
      when: inventory_hostname == 'h1'
    - name: later
      debug:
        msg: "@@ {{ inventory_hostname }} later @@"
