watch: [/etc/yum.repos.d]
tasks:
  - script: make-rpms.sh
  - name: adds a repository
    yum_repository: {name: local, description: Local packages, baseurl: "file:///srv/rpms", gpgcheck: false}
    thorough: true
  - name: adds a second one to the same file
    yum_repository:
      name: other
      file: local
      description: Other packages
      baseurl: ["https://a.example.com/$basearch", "https://b.example.com"]
      exclude: [tea, "cup*"]
      enabled: false
      priority: 5
  - yum_repository: {name: brief, description: Brief, mirrorlist: "https://example.com"}
  - name: removes the file with its last repository
    yum_repository: {name: brief, state: absent}
    thorough: true
  - name: wants an address
    yum_repository: {name: nowhere, description: Nowhere}
    fails: {missing parameter: [baseurl, mirrorlist, metalink]}

  - name: installs a version
    dnf: {name: tea-1.0, use_backend: dnf4}
    thorough: true
  - name: upgrades to the latest
    dnf: {name: tea, state: latest, use_backend: dnf4}
    thorough: true
    differs:
      results.1: In check mode muster lists the new version, and not the one that it replaces.
  - name: does not go back unasked
    dnf: {name: tea-1.0, use_backend: dnf4}
  - name: goes back when allowed
    dnf: {name: tea-1.0, allow_downgrade: true, use_backend: dnf4}
  - name: upgrades everything
    dnf: {name: "*", state: latest, use_backend: dnf4}
  - name: installs what is needed
    yum: name=pot state=installed use_backend=dnf4
  - name: fails for an unknown package, and installs no other
    dnf: {name: [mint, coffee], use_backend: dnf4}
    fails: {unknown package: coffee}
  - name: refuses a file that is not signed
    dnf: {name: /srv/rpms/noarch/mint-1.0-1.noarch.rpm, use_backend: dnf4}
    fails: {unsigned: mint-1.0-1.noarch.rpm}
  - name: installs a file
    dnf: {name: /srv/rpms/noarch/mint-1.0-1.noarch.rpm, disable_gpg_check: true, use_backend: dnf4}
    thorough: true
    differs:
      results: Ansible also lists the file, even when it installs nothing.
  - name: takes a provider for a name
    dnf: {name: [herb, "tea >= 1.5"], use_backend: dnf4}
  - name: removes, keeping what was needed
    dnf: {name: [pot, coffee], state: absent, use_backend: dnf4}
    thorough: true
    differs:
      results: Ansible also lists the names that matched nothing.
  - name: upgrades nothing that is not installed, by name or by wildcard
    dnf: {name: [pot, "po*"], state: latest, update_only: true, use_backend: dnf4}
    differs:
      results: Ansible also lists the names that matched nothing.
  - name: removes what nothing needs
    dnf: {autoremove: true, use_backend: dnf4}
  - name: installs the latest of what is missing
    dnf: {name: "cu*", state: latest, update_cache: true, use_backend: dnf4}
    thorough: true
  - name: removes by wildcard
    dnf: {name: "cu*", state: absent, use_backend: dnf4}
  - name: only refreshes the cache
    dnf: {update_cache: true, use_backend: dnf4}
  - name: lists a package
    dnf: {list: tea, use_backend: dnf4}
  - name: lists what is installed
    command: rpm -qa --qf '%{NAME}-%{VERSION}\n' cup tea mint pot

  - copy: {src: first.asc, dest: /tmp/first.asc}
  - name: refuses a key with another fingerprint
    rpm_key: {key: /tmp/first.asc, fingerprint: 5582EF00E0AF997AC28542E6127DE144B7572DC3}
    fails: {wrong fingerprint: 5582EF00E0AF997AC28542E6127DE144B7572DC3}
  - name: imports a key
    rpm_key: {key: /tmp/first.asc, fingerprint: 49EA8D6324A4273C75528F262C2979B7115C86B3}
    thorough: true
  - name: removes a key by its id
    rpm_key: {key: "2C2979B7115C86B3", state: absent}
    thorough: true
