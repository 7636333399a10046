differs:
  cmd: muster's rsync runs over its own connection, not the ssh program.
tasks:
  - shell: cp -RP files/tree source; seq 900000 > source/sub/long; chmod -R u=rwX,go=rX source; find source -exec touch -h -t 202001020000 {} +
    delegate_to: localhost
    become: false
  - name: pushes a folder
    synchronize: {src: source, dest: "{{ dir }}/pushed here", owner: false, group: false}
    thorough: true
  - shell: touch '{{ dir }}/pushed here/source/extra' '{{ dir }}/pushed here/source/spared'
  - name: deletes what the source lacks
    ansible.posix.synchronize:
      src: source/
      dest: "{{ dir }}/pushed here/source"
      archive: false
      recursive: true
      links: true
      checksum: true
      delete: true
      rsync_opts: [--exclude=spared]
  - name: pulls
    synchronize: {mode: pull, src: "{{ dir }}/pushed here/source/sub/", dest: pulled, owner: false, group: false}
  - name: shows what was pulled
    shell: find pulled -type f -exec cksum {} +
    delegate_to: localhost
    become: false
  - name: copies within the host
    synchronize: {src: "{{ dir }}/pushed here/source/sub/", dest: "{{ dir }}/within"}
    delegate_to: "{{ inventory_hostname }}"
  - name: takes the port that the host has anyway
    synchronize: {src: source/top.txt, dest: "{{ dir }}/same port", dest_port: "{{ ansible_port | default(22) }}", owner: false, group: false}
  - name: fails for a missing source
    synchronize: {src: /nowhere/, dest: "{{ dir }}/none"}
    fails: {missing path: /nowhere}
