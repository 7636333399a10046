differs:
  extract_results.cmd: muster runs a script.
tasks:
  - shell: |
      mkdir -p /srv/make/app/bin; cd /srv/make; echo run > app/bin/run; chmod 755 app/bin/run; echo doc > 'app/read mé'
      ln -s bin/run app/link; touch -h -d 2020-01-02 app/bin/run app/read* app/link
      tar --sort=name -czf app.tgz app; tar --sort=name -cJf dot.txz -C app .; zip -qr app.zip app/bin; head -c 100 app.tgz > broken.tgz
      cd {{ dir }}; mkdir -p tar strip zip dot sent part broken newer/app/bin; echo mine > newer/app/bin/run
  - fetch: {src: /srv/make/app.tgz, dest: files/, flat: true}
  - name: unpacks a tar archive
    unarchive: {src: /srv/make/app.tgz, dest: "{{ dir }}/tar", remote_src: true, list_files: true}
    thorough: true
    differs:
      skipped: Ansible has no check mode for tar.
      changed: {muster: true, because: As skipped.}
      msg: As skipped.
  - shell: echo RUN > {{ dir }}/tar/app/bin/run; touch -d 2020-01-02 {{ dir }}/tar/app/bin/run
  - name: restores a file that was edited
    unarchive: {src: /srv/make/app.tgz, dest: "{{ dir }}/tar", copy: false}
  - name: strips folders, and sets owner and mode
    unarchive: {src: /srv/make/app.tgz, dest: "{{ dir }}/strip", remote_src: true, extra_opts: [--strip-components=1], owner: ubuntu, mode: go-r}
    thorough: true
    differs:
      skipped: Ansible has no check mode for tar.
      changed: {muster: true, because: As skipped.}
      msg: As skipped.
  - name: sets the owner of dest if the archive has its own root
    unarchive: {src: /srv/make/dot.txz, dest: "{{ dir }}/dot", remote_src: true, owner: ubuntu, group: adm}
  - name: unpacks a zip archive
    unarchive: {src: /srv/make/app.zip, dest: "{{ dir }}/zip", remote_src: true, group: adm}
    thorough: true
  - name: sends an archive from the controller, leaving some out
    unarchive: {src: app.tgz, dest: "{{ dir }}/sent", exclude: ["app/read*"]}
    loop: [first, second]
    differs:
      results.0.extract_results.cmd: muster runs a script.
      results.*.src: Ansible gives the path of a temporary copy.
  - name: takes only some entries
    unarchive: {src: /srv/make/app.tgz, dest: "{{ dir }}/part", remote_src: true, include: [app/bin/run]}
  - name: keeps a newer file
    unarchive: {src: /srv/make/app.tgz, dest: "{{ dir }}/newer", remote_src: true, keep_newer: true}
    differs:
      extract_results.err: tar names itself by the path that it was started with.
  - name: does nothing where its file exists
    unarchive: {src: /srv/make/app.tgz, dest: "{{ dir }}/broken", remote_src: true, creates: "{{ dir }}/tar/app"}
  - name: fails for a broken archive, a missing one and a missing folder
    unarchive: {src: "/srv/make/{{ item.0 }}", dest: "{{ dir }}/{{ item.1 }}", remote_src: true}
    loop: [[broken.tgz, broken], [missing.tgz, broken], [app.tgz, missing]]
    fails: [broken archive, {missing path: /srv/make/missing.tgz}, {missing path: /srv/case/missing}]
