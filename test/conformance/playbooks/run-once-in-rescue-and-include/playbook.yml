- hosts: all
  gather_facts: false
  tasks:
    - block:
        - fail:
          run_once: true
      rescue:
        - debug:
            msg: "@@ {{ inventory_hostname }} rescued {{ ansible_failed_task is defined }} @@"
    - include_tasks: more.yml
      run_once: true
    - fail:
      run_once: true
      ignore_errors: true
      register: r
    - debug:
        msg: "@@ {{ inventory_hostname }} {{ r is failed }} @@"
