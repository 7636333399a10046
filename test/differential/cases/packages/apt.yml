watch: [/etc/apt/sources.list.d, /etc/tea.conf, /etc/pot.conf, /usr/sbin/policy-rc.d]
volatile: [cache_update_time, stdout, stderr, stdout_lines, stderr_lines]
tasks:
  - script: make-debs.sh
  - name: adds a repository
    apt_repository: {repo: "deb [trusted=yes]  file:/srv/debs ./", filename: local}
    thorough: true
  - name: names a new file after the address
    apt_repository: {repo: "deb https://packages.example.com/apt/v1 stable main", update_cache: false, mode: "0600"}
  - name: adds to a file that is there
    apt_repository: {repo: "deb-src https://packages.example.com/apt/v1 stable main", update_cache: false}
  - name: removes one line of a file
    apt_repository: {repo: "deb https://packages.example.com/apt/v1 stable main", state: absent, update_cache: false}
    thorough: true
  - name: removes the file with its last line
    apt_repository: {repo: "deb-src https://packages.example.com/apt/v1 stable main", state: absent, update_cache: false}
  - name: takes back a repository that cannot be fetched
    apt_repository: {repo: "deb file:/srv/nowhere ./", update_cache_retries: 1, update_cache_retry_max_delay: 1}
    fails: {not a repository: /srv/nowhere}
  - name: refuses what is not a source
    apt_repository: {repo: "https://packages.example.com"}
    fails: {bad value: "https://packages.example.com"}

  - name: leaves fresh lists alone
    apt: {cache_valid_time: 3600}
  - command: touch -d yesterday /var/lib/apt/lists
  - name: fetches lists that are old
    apt: update_cache=yes cache_valid_time=3600
    thorough: true
  - name: installs a version
    apt: {name: tea=1.*}
    thorough: true
  - name: takes any version for a bare name
    apt: pkg=tea,bash
  - name: upgrades to meet a lowest version
    apt: {name: tea>=1.5}
    thorough: true
  - name: fails for a lowest version that nobody has
    apt: {name: tea>=3}
    fails: {no version to install: tea>=3}
    differs:
      cache_update*: A failure says nothing of the cache.
  - name: does not go back unasked
    apt: {name: tea=1.0}
    fails: downgrade
    differs:
      cache_update*: A failure says nothing of the cache.
  - name: goes back when allowed
    apt: {name: tea=1.0, allow_downgrade: true}
  - name: upgrades to the latest
    apt: {name: tea, state: latest}
    thorough: true
    differs:
      std*: muster asks apt-get whether there is anything newer.
  - name: installs what is needed, and not what is recommended
    apt: {name: [pot, jam++], install_recommends: false, policy_rc_d: 77}
  - name: upgrades only what is there
    apt: {name: lid, state: latest, only_upgrade: true}
    differs:
      std*: muster asks apt-get whether there is anything newer.
  - name: installs by wildcard
    apt: {name: "mi*t"}
  - name: fails for a name that several packages provide
    apt: {name: herb}
    fails: {no version to install: herb}
    differs:
      cache_update*: A failure says nothing of the cache.
  - name: fails for an unknown package, and installs no other
    apt: {name: [sage, coffee]}
    fails: {unknown package: coffee}
  - name: removes, keeping the configuration
    apt: {name: [pot, coffee], state: absent}
    thorough: true
  - name: removes what nothing needs
    apt: {autoremove: true}
    thorough: true
  - name: purges
    apt: {name: tea, state: absent, purge: true}
  - name: installs a file
    apt: {deb: /srv/debs/tea_1.0.deb}
    thorough: true
  - name: fails for a file that is not there
    apt: {deb: /srv/debs/coffee.deb}
    fails: {missing path: /srv/debs/coffee.deb}
  - name: upgrades everything
    apt: {upgrade: yes}
    thorough: true
  - name: refuses a name with an upgrade
    apt: {name: tea, upgrade: dist}
    fails: {conflicting parameters: [package, upgrade]}
  - name: takes an empty list
    apt: {name: []}
  - name: cleans
    apt: {clean: true}
  - name: has nothing out of date to clean
    apt: {autoclean: true}
  - name: has nothing to fix
    apt: {state: fixed}
    differs:
      std*: Given no name, Ansible does not run apt-get at all.
      cache_update*: Given no name, Ansible reports only on the cache.
  - name: finds the manager by itself
    package: {name: lid, state: present}
  - package_facts:
  - name: lists what is installed
    debug: {msg: "{{ [ansible_facts.packages['jam++'], ansible_facts.packages.tea, ['pot', 'cup', 'sage', 'lid'] | select('in', ansible_facts.packages) | list] }}"}

  - name: answers a question
    debconf: {name: tea, question: tea/sugar, vtype: boolean, value: true}
    thorough: true
  - name: answers with several choices
    debconf: {name: tea, question: tea/cups, vtype: multiselect, value: [small, large]}
    thorough: true
    differs:
      current.tea/cups: {muster: "small, large", because: In check mode Ansible echoes the list.}
  - name: lists the answers
    debconf: {name: tea}
  - name: wants a type with a question
    debconf: {name: tea, question: tea/milk, value: some}
    fails: {missing parameter: vtype}
