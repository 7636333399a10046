watch: [/etc/apt/sources.list.d, /etc/apt/keyrings, /var/lib/dpkg/diversions]
causes:
  unknown package: find package|knows no package
  bad name: illegal package name
  relative path: is not absolute
  in the way: force renaming|renaming would overwrite
tasks:
  - file: {path: /etc/apt/keyrings, state: absent}
  - name: adds a source with a key from a URL
    deb822_repository:
      name: docker
      types: deb
      uris: file:/srv/repository
      suites: bookworm
      components: stable
      signed_by: "{{ server }}/second.asc"
    thorough: true
  - name: keeps a binary key under another extension
    deb822_repository: {name: Flat one, uris: "file:/srv/flat", suites: /, signed_by: "file:///srv/first.key"}
    thorough: true
  - name: names a keyring of the host
    deb822_repository: {name: nodesource_20.x, uris: "file:/srv/node", suites: no, components: main, signed_by: /srv/first.asc}
  - slurp: {src: /srv/first.asc}
    register: key
  - name: holds the key itself
    deb822_repository: {name: "it's \"inline\" $HOME", uris: "file:/srv/inline", suites: ./, signed_by: "{{ key.content | b64decode }}"}
    thorough: true
  - name: writes every field
    deb822_repository:
      name: all
      types: [deb, deb-src]
      uris: ["file:/srv/a", "file:/srv/b"]
      suites: one,two
      components: [main, contrib]
      signed_by: 49EA8D6324A4273C75528F262C2979B7115C86B3
      architectures: amd64
      languages: []
      targets: [Packages]
      enabled: no
      trusted: yes
      allow_downgrade_to_insecure: false
      allow_insecure: false
      allow_weak: true
      by_hash: true
      check_date: false
      check_valid_until: true
      date_max_future: 0
      inrelease_path: ""
      pdiffs: true
      install_python_debian: true
      mode: "0600"
  - name: leaves sources that apt can read
    shell: apt-get update --print-uris | grep -o "file:.*InRelease'" | sort
  - name: changes a source
    deb822_repository: {name: nodesource_20.x, uris: "file:/srv/node", suites: nodistro, components: main}
    thorough: true
  - name: removes a source with its key
    deb822_repository: {name: Flat one, state: absent, signed_by: "{{ server }}/nowhere"}
    thorough: true
    differs:
      uid: &still In check mode, Ansible describes the file that is still there.
      gid: *still
      owner: *still
      group: *still
      mode: *still
      size: *still
      state: *still
  - name: fails for a key that is not there
    deb822_repository: {name: lost, uris: "file:/srv/lost", suites: /, signed_by: "{{ server }}/nowhere"}
    fails: {HTTP status: "404"}

  - name: holds a package
    dpkg_selections: {name: bash, selection: hold}
    thorough: true
  - name: holds a library
    dpkg_selections: {name: libc6, selection: hold}
  - name: releases a package
    dpkg_selections: {name: bash, selection: install}
  - name: leaves apt with the same holds
    command: apt-mark showhold
  - name: fails for an unknown package
    dpkg_selections: {name: coffee, selection: hold}
    fails: {unknown package: coffee}

  - shell: cd {{ dir }}; echo one > "o ne"; echo two > two; echo three > three
  - name: diverts a file
    community.general.dpkg_divert: {path: "{{ dir }}/o ne", rename: true}
    thorough: true
  - name: moves a diversion, with its file
    community.general.dpkg_divert: {path: "{{ dir }}/o ne", divert: "{{ dir }}/aside", holder: tea}
  - shell: echo mine > "{{ dir }}/o ne"
  - name: renames over no file
    community.general.dpkg_divert: {path: "{{ dir }}/o ne", state: absent, rename: true}
    fails: in the way
    differs:
      cmd: &early muster sees the clash before it runs anything.
      rc: *early
      std*: *early
      diversion: *early
  - name: renames over a file by force
    community.general.dpkg_divert: {path: "{{ dir }}/o ne", state: absent, rename: true, force: true}
    thorough: true
  - name: diverts onto a file by force
    community.general.dpkg_divert: {path: "{{ dir }}/two", divert: "{{ dir }}/three", rename: true, force: true}
  - name: diverts without a rename
    community.general.dpkg_divert: {path: "{{ dir }}/o ne", holder: LOCAL}
