volatile: [port]
tasks:
  - name: waits for a port on the host
    wait_for: {port: "{{ greeter }}"}
    thorough: true
  - name: waits for a greeting
    wait_for: {port: "{{ greeter }}", search_regex: '(?P<word>\w+) (\d+)$'}
    differs:
      match_groups: Ansible gives the groups only for a file.
      match_groupdict: Ansible gives the groups only for a file.
  - name: waits for a greeting on the controller
    wait_for: {host: 127.0.0.1, port: "{{ greeter }}", search_regex: version, timeout: 20}
    delegate_to: localhost
    become: false
  - name: waits for a port to close and to drain
    wait_for: {port: 9, state: "{{ item }}"}
    loop: [stopped, drained]
  - name: gives up on a closed port
    wait_for: {port: 9, timeout: 1, msg: nobody home}
    fails: {own message: nobody home}
  - shell: "(sleep 0.5; echo 'state: ready' > {{ dir }}/log) >/dev/null 2>&1 &"
  - name: waits for text in a file
    wait_for: {path: "{{ dir }}/log", search_regex: "^state: (.*)"}
  - name: waits for a file to go
    wait_for: {path: "{{ dir }}/missing", state: absent}
  - name: just waits
    wait_for: {timeout: 0}
  - name: refuses both a port and a path
    wait_for: {port: 9, path: /nowhere}
    fails: {conflicting parameters: [port, path]}
