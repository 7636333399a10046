differs:
  files./srv/case/keys.text: Ansible ends a key that has no comment with a space.
tasks:
  - set_fact:
      one: ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIM0BXWMkM9EnVJmk8gI7dTkeJac/UzGkT+tX//9zI5NE
      two: ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIALk/uclKSoLS5iDgccCfxeT2nwc0YGOynMTFk9F0xua
  - command: useradd -m -k /dev/null -d {{ dir }}/clerk clerk
  - name: authorizes a key
    authorized_key: {user: clerk, key: "{{ one }} laptop"}
    thorough: true
  - shell: echo '# kept' >> {{ dir }}/clerk/.ssh/authorized_keys
  - name: adds one of two, with options
    authorized_key: {user: clerk, key: "{{ two }} desk top\n", key_options: 'no-pty,command="echo a, b"'}
    thorough: true
  - name: changes a comment
    authorized_key: {user: clerk, key: "{{ one }}", comment: travel}
  - name: has those lines
    command: cat {{ dir }}/clerk/.ssh/authorized_keys
  - name: keeps only the keys given
    authorized_key: {user: clerk, key: "{{ one }} travel", exclusive: true}
    thorough: true
  - name: writes to another path
    authorized_key: {user: clerk, key: "{{ one }}\n# a note\n{{ two }}", path: "{{ dir }}/keys", manage_dir: false}
    differs:
      size: Ansible ends a key that has no comment with a space.
  - name: removes a key
    authorized_key: {user: clerk, key: "{{ one }} any comment", path: "{{ dir }}/keys", manage_dir: false, state: absent}
    thorough: true
    differs:
      size: Ansible ends a key that has no comment with a space.
  - name: fails for what is not a key
    authorized_key: {user: clerk, key: tea}
    fails: not a key
  - name: fails for a user who is not there
    authorized_key: {user: coffee, key: "{{ one }}"}
    fails: {unknown user: coffee}

  - name: adds a host
    known_hosts: {path: "{{ dir }}/hosts", name: git.test, key: "git.test,10.0.0.1 {{ one }}"}
    thorough: true
  - known_hosts: {path: "{{ dir }}/hosts", name: "[db.test]:2222", key: "[db.test]:2222 {{ one }}"}
  - name: replaces a key of the same type
    known_hosts: {path: "{{ dir }}/hosts", name: git.test, key: "git.test {{ two }}"}
    thorough: true
  - name: adds a hashed host
    known_hosts: {path: "{{ dir }}/hosts", name: hidden.test, key: "hidden.test {{ one }}", hash_host: true}
    thorough: true
  - name: lets ssh find it
    shell: ssh-keygen -F hidden.test -f {{ dir }}/hosts | grep -c '^|1|'
  - name: removes a host
    known_hosts: {path: "{{ dir }}/hosts", name: hidden.test, state: absent}
    thorough: true
  - name: fails for the key of another host
    known_hosts: {path: "{{ dir }}/hosts", name: git.test, key: "other.test {{ one }}"}
    fails: key of another host
    differs:
      rc: muster runs no ssh-keygen.
  - known_hosts: {path: "{{ dir }}/marked", name: "*.test", key: "@cert-authority *.test {{ one }}"}
  - name: adds a second authority beside the first
    known_hosts: {path: "{{ dir }}/marked", name: "*.test", key: "@cert-authority *.test {{ two }}"}
    thorough: true
  - known_hosts: {path: "{{ dir }}/marked", name: old.test, key: "@revoked old.test {{ one }}"}
  - name: revokes a second key beside the first
    known_hosts: {path: "{{ dir }}/marked", name: old.test, key: "@revoked old.test {{ two }}"}
  - name: keeps an authority whose pattern only covers the host
    known_hosts: {path: "{{ dir }}/marked", name: a.test, key: "@cert-authority a.test {{ one }}", state: absent}
  - name: has all four lines
    command: cat {{ dir }}/marked
  - name: removes one authority of two
    known_hosts: {path: "{{ dir }}/marked", name: "*.test", key: "@cert-authority *.test {{ one }}", state: absent}
  - name: gives a known key one more name
    known_hosts: {path: "{{ dir }}/hosts", name: git.test, key: "git.test,10.0.0.2 {{ two }}"}
    thorough: true
  - shell: echo '*.test {{ one }}' > {{ dir }}/wild
  - known_hosts: {path: "{{ dir }}/wild", name: a.test, key: "a.test {{ two }}"}
  - name: trusts only the new key for a host under a wildcard
    shell: ssh-keygen -F a.test -f {{ dir }}/wild | grep -v '^#'
  - name: still knows the wildcard's other hosts
    shell: ssh-keygen -F b.test -f {{ dir }}/wild | grep -v '^#' | wc -l
    differs:
      stdout: {muster: "1", because: Ansible removes the wildcard's line.}
      stdout_lines: Ansible removes the wildcard's line.
  - shell: rm -f {{ dir }}/hosts.old {{ dir }}/wild
