causes:
  not a file: not a (regular )?file
  not readable: is not readable
  not permitted: chown failed|operation not permitted
tasks:
  - shell: |
      cd {{ dir }}; mkdir -p /srv/tree/shut /srv/tree/listed skeleton; echo kept > kept; echo x > skeleton/note
      touch /srv/tree/shut/file /srv/tree/listed/file; chmod 700 /srv/tree/shut; chmod 744 /srv/tree/listed; chmod 777 .

  - name: copies no device
    copy: {src: /dev/null, remote_src: true, dest: "{{ dir }}/kept"}
    fails: {not a file: /dev/null}
  - name: leaves no file that it could not give away
    file: {path: "{{ dir }}/marker", state: touch, owner: root}
    become: false
    fails: not permitted
    differs:
      "*": Ansible describes the file that it then removes.
  - name: does not call a closed file missing
    slurp: {src: /srv/tree/shut/file}
    become: false
    fails: {not readable: /srv/tree/shut/file}
  - name: does not take a closed file for gone
    wait_for: {path: /srv/tree/shut/file, timeout: 1}
    become: false
    fails: denied
  - name: may pass over a closed file
    fetch: {src: /srv/tree/shut/file, dest: got, fail_on_missing: false, mode: "0600"}
    become: false
    differs:
      msg: It is in muster's words.
  - name: names each path that it could not search
    find: {paths: [/srv/tree/, /srv/tree/shut], recurse: true, patterns: none}
    become: false
    differs:
      skipped_paths.*: Ansible gives Python's number for the error.
      examined: Ansible counts what it could not look at.
    register: searched
  - name: has these paths
    debug: {msg: "{{ searched.skipped_paths | sort }}"}

  - name: expands a shell and a skeleton
    user: {name: guest, uid: 1500, shell: ~/own-$KIND, skeleton: $HERE/skeleton, home: $HERE/guest}
    environment: {KIND: shell, HERE: "{{ dir }}"}
    thorough: true
    differs:
      stderr*: muster keeps useradd's remarks only if it fails.
  - command: chmod 755 {{ dir }}/guest
  - name: expands what is mounted
    mount: {path: /data, src: $HERE/disk, fstype: ext4, state: present, fstab: "{{ dir }}/fstab"}
    environment: {HERE: "{{ dir }}"}
    thorough: true
  - name: expands the links that follow an alternative
    alternatives:
      name: brew
      link: /usr/local/bin/brew
      path: $HERE/kept
      subcommands: [{name: cup, link: $HERE/cup, path: $HERE/skeleton/note}]
    environment: {HERE: "{{ dir }}"}
    differs:
      msg: Ansible lists its steps.

  - set_fact: {key: ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIM0BXWMkM9EnVJmk8gI7dTkeJac/UzGkT+tX//9zI5NE}
  - copy: {dest: "{{ dir }}/hosts", content: "plain.test {{ key }}\n"}
  - name: hashes a host that is there
    known_hosts: {path: $HERE/hosts, name: plain.test, key: "plain.test {{ key }}", hash_host: true}
    environment: {HERE: "{{ dir }}"}
    thorough: true
  - name: has only the hashed line
    shell: cut -c1-3 {{ dir }}/hosts; rm {{ dir }}/hosts
