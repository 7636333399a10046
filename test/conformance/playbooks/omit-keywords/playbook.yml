- hosts: all
  gather_facts: false
  vars:
    nothing: "{{ unset | default(omit) }}"
  tasks:
    - check_mode: true
      block:
        - command: echo
          check_mode: "{{ nothing }}"
          register: checked
    - no_log: true
      block:
        - debug: {msg: "@@ {{ 'not' }} hidden @@"}
          no_log: "{{ nothing }}"
    - timeout: 1
      ignore_errors: true
      block:
        - command: sleep 4
          timeout: "{{ nothing }}"
          ignore_errors: "{{ nothing }}"
          register: slow
    - notify: heard
      environment: {WORD: outer}
      block:
        - command: printenv WORD
          notify: "{{ nothing }}"
          environment: "{{ nothing }}"
          register: whole
    - environment: {WORD: outer}
      block:
        - command: printenv WORD
          environment: {WORD: "{{ nothing }}"}
          register: entry
    - delegate_to: localhost
      delegate_facts: true
      block:
        - set_fact: {kept: localhost}
          delegate_facts: "{{ nothing }}"
        - set_fact: {undelegated: itself}
          delegate_to: "{{ nothing }}"
    - ignore_unreachable: true
      block:
        - ping:
          vars: {ansible_connection: ssh, ansible_host: 127.0.0.1, ansible_port: 1}
          ignore_unreachable: "{{ nothing }}"
    - import_role: {name: inner}
      ignore_errors: true
    - include_role: {name: inner, apply: {ignore_errors: true}}
    - debug:
        msg: "@@ {{ checked is skipped }} {{ slow is failed }} {{ whole.stdout }} {{ entry.stdout }} {{ hostvars.localhost.kept | default('lost') }} {{ undelegated | default('delegated') }} @@"
  handlers:
    - name: heard
      debug: {msg: "@@ {{ inventory_hostname }} notified @@"}

- hosts: all
  gather_facts: false
  any_errors_fatal: true
  tasks:
    - fail:
      when: inventory_hostname == 'h1'
      any_errors_fatal: "{{ unset | default(omit) }}"
    - debug: {msg: "@@ {{ inventory_hostname }} went on @@"}
