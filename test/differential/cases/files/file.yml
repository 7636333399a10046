tasks:
  - shell: |
      cd {{ dir }}; mkdir -p tree/sub full empty outside; touch plain other third tree/a tree/sub/b full/x outside/y
      chmod 755 tree/a; ln -s plain alias; ln -s nowhere dangling; ln -s ../outside tree/out; chmod 2775 empty
      touch setuid; chmod 4755 setuid
  - name: makes a directory and those above it
    file: {path: "{{ dir }}/a/b/c", state: directory, owner: ubuntu, group: adm, mode: "0750"}
    thorough: true
  - name: takes a trailing slash and an octal number
    file: {path: "{{ dir }}/slash/", state: directory, mode: 0700}
  - name: clears the set-id bit of a directory
    file: {path: "{{ dir }}/empty", mode: "755"}
  - name: refuses to make a directory over a file
    file: {path: "{{ dir }}/plain", state: directory}
    fails: {already there: /srv/case/plain}
  - name: sets a symbolic mode and numeric owner
    file: {dest: "{{ dir }}/plain", mode: "u=rwx,g=u-w,o=", owner: 4321, group: "4321"}
    thorough: true
  - name: keeps a wanted set-id bit across a change of owner
    file: {path: "{{ dir }}/setuid", owner: ubuntu, mode: "4755"}
  - name: follows a link to set attributes
    file: {path: "{{ dir }}/alias", state: file, mode: "0640"}
  - name: sets the owner of a link itself
    file: {path: "{{ dir }}/alias", state: link, owner: ubuntu, follow: false}
  - name: fails for a file that is not there
    file: {path: "{{ dir }}/missing", mode: "0644"}
    fails: {missing path: /srv/case/missing}
  - name: fails for a user that is not there
    file: {path: "{{ dir }}/other", owner: no-such-user}
    fails: {unknown user: no-such-user}
  - name: fails for a bad mode
    file: {path: "{{ dir }}/other", mode: "u=rwz"}
    fails: {bad value: mode}
    differs:
      path: muster refuses the mode before it looks at the host.
      details: As path.
      state: As path.
      size: As path.
      mode: As path.
      owner: As path.
      group: As path.
      uid: As path.
      gid: As path.
  - name: recurses, through links too
    file: {path: "{{ dir }}/tree", recurse: true, owner: ubuntu, mode: "u=rwX,g=rX,o="}
    thorough: true
  - name: refuses to recurse into a file
    file: {path: "{{ dir }}/other", recurse: true, state: file}
    fails: {conflicting parameters: [recurse, state]}
  - name: touches
    file: {path: "{{ dir }}/touched", state: touch, mode: g+w}
    thorough: true
  - name: touches without changing times
    file: {path: "{{ dir }}/touched", state: touch, access_time: preserve, modification_time: preserve}
  - name: sets a time
    file: {path: "{{ dir }}/touched", modification_time: "2020-02-03 04:05", modification_time_format: "%Y-%m-%d %H:%M"}
    thorough: true
  - name: shows the time
    command: stat -c %Y {{ dir }}/touched
  - name: sets a time that has an offset
    file: {path: "{{ dir }}/touched", modification_time: "2020-02-03 04:05 +0900", modification_time_format: "%Y-%m-%d %H:%M %z"}
  - name: shows that time
    command: stat -c %Y {{ dir }}/touched
  - name: makes a relative link
    file: {src: ../other, dest: "{{ dir }}/full/link", state: link}
    thorough: true
  - name: points a link to a directory elsewhere
    file: {src: "{{ dir }}/{{ item }}", dest: "{{ dir }}/current", state: link}
    loop: [full, tree, tree]
  - name: sets attributes through a new link
    file: {src: third, dest: "{{ dir }}/through", state: link, mode: "0600"}
  - name: refuses a link to nothing
    file: {src: nothing, dest: "{{ dir }}/l1", state: link}
    fails: {missing path: nothing}
  - name: forces a link to nothing
    file: {src: nothing, dest: "{{ dir }}/l1", state: link, force: true, follow: false}
    differs:
      state: Ansible describes only a link that leads somewhere.
      size: As state.
      mode: As state.
      owner: As state.
      group: As state.
      uid: As state.
      gid: As state.
  - name: refuses to put a link over a file
    file: {src: plain, dest: "{{ dir }}/other", state: link}
    fails: {already there: /srv/case/other}
  - name: forces a link over a file and an empty directory
    file: {src: "{{ dir }}/plain", dest: "{{ dir }}/{{ item }}", state: link, force: true}
    loop: [other, slash]
  - name: never puts a link over a full directory
    file: {src: "{{ dir }}/plain", dest: "{{ dir }}/full", state: link, force: true}
    fails: {not empty: /srv/case/full}
    differs:
      path: muster calls it dest, as in all results for a link.
  - name: makes a hard link
    file: {src: "{{ dir }}/plain", dest: "{{ dir }}/hard", state: hard}
    thorough: true
  - name: refuses a hard link over a file
    file: {src: "{{ dir }}/plain", dest: "{{ dir }}/third", state: hard}
    fails: already there
  - name: refuses src without a link state
    file: {src: "{{ dir }}/plain", dest: "{{ dir }}/new"}
    fails: {conflicting parameters: [src, state]}
  - name: removes a tree
    file: {path: "{{ dir }}/a", state: absent}
    thorough: true
  - name: removes links and not what they lead to
    file: {path: "{{ dir }}/{{ item }}", state: absent}
    loop: [dangling, current]
  - name: expands variables in a path
    file: {path: "$PLACE/expanded", state: directory}
    environment: {PLACE: "{{ dir }}"}
  - name: fails where it may not write
    file: {path: "{{ dir }}/denied", state: directory}
    become: false
    fails: {denied: /srv/case/denied}
