- hosts: all
  gather_facts: false
  tasks:
    - block:
        - name: the culprit
          command: /bin/sh -c "exit {{ 3 if inventory_hostname == 'h1' else 0 }}"
        - debug:
            msg: "@@ {{ inventory_hostname }} body {{ ansible_play_hosts | join(',') }} @@"
      rescue:
        - debug:
            msg: "@@ {{ inventory_hostname }} {{ ansible_failed_task.name }} {{ ansible_failed_task.action }} {{ ansible_failed_result.rc }} {{ ansible_play_hosts | join(',') }} @@"
    - block:
        - fail:
          when: inventory_hostname == 'h2'
      rescue:
        - fail:
      always:
        - debug:
            msg: "@@ {{ inventory_hostname }} always {{ ansible_play_hosts | join(',') }} @@"
    - debug:
        msg: "@@ {{ inventory_hostname }} after @@"
