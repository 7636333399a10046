- hosts: h1,h2,localhost
  gather_facts: false
  roles: [r]
  tasks:
    - debug:
        msg: "@@ {{ inventory_hostname }} {{ item }}={{ lookup('vars', 'ansible_' ~ item, default='unset') }} @@"
      loop: [connection, host, ssh_host, port, user, become, timeout, ssh_timeout, pipelining, ssh_pipelining,
             shell_executable, module_compression]
    - debug: {msg: "@@ listed {{ q('varnames', '^ansible_(connection|host)$') | sort | join(',') }} @@"}
    - debug: {msg: "@@ keywords {{ ansible_connection }} {{ ansible_user }} {{ environment[0].A }} @@"}
      connection: local
      remote_user: clerk
      environment: {A: "{{ 1 + 1 }}"}
    - debug: {msg: "@@ delegate {{ ansible_delegated_vars.h2.colour }} @@"}
      delegate_to: h2
    - debug: {msg: "@@ search {{ ansible_search_path == [playbook_dir] }} @@"}
    - fail:
      when: inventory_hostname == 'h2'
    - debug: {msg: "@@ left {{ ansible_current_hosts | join(',') }} failed {{ ansible_failed_hosts | join(',') }} @@"}
