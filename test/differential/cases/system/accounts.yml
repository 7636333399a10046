watch: [/etc/passwd, /etc/group]
volatile: [ssh_fingerprint, ssh_public_key]
tasks:
  - name: adds a system group
    group: {name: shop, system: true}
    thorough: true
  - name: changes a group's id
    group: {name: shop, gid: 4000}
    thorough: true
    differs:
      gid: {muster: 4000, because: In check mode Ansible gives the old id.}
  - name: fails for an id that is taken
    group: {name: twin, gid: 4000}
    fails: {already there: 4000}
  - name: shares an id when told to
    group: {name: twin, gid: 4000, non_unique: true}
  - name: removes a group
    group: {name: twin, state: absent, force: true}
    thorough: true

  - name: adds a user
    user: {name: clerk, comment: "It's $(me), é", groups: "adm,shop", shell: /bin/bash, home: "{{ dir }}/homes/a clerk"}
    thorough: true
    differs:
      stderr*: Ansible makes the home first, and useradd warns of that.
  - name: adds a system user with no home, beside a group of that name
    user: {name: shop, system: true, createhome: false, home: "{{ dir }}/shop", uid: 444}
    thorough: true
  - name: makes a home that is missing
    user: {name: shop}
    thorough: true
  - name: appends a group
    user: {name: clerk, groups: [sudo, "4000"], append: true}
    thorough: true
  - name: leaves the groups that are not listed
    user: {name: clerk, groups: [adm], group: shop}
    thorough: true
  - name: leaves all groups
    user: {name: clerk, groups: ""}
  - name: fails for a group that is not there
    user: {name: clerk, groups: [coffee]}
    fails: {unknown group: coffee}
  - name: moves a home
    user: {name: clerk, home: "{{ dir }}/homes/clerk", move_home: true}
    thorough: true
  - name: sets a password, with its ages and an expiry
    user:
      name: clerk
      password: $6$salt$IxDD3jeSOb5eB1CX5LBsqZFVkJdido3OUILO5Ifz5iwMuTS4XMS130MTSuDDl3aCI6WouIL9AjRbLCelDCy.g.
      expires: 4102444800
      password_expire_max: 90
    thorough: true
  - name: keeps a password that is only for creation
    user: {name: clerk, password: "*", update_password: on_create}
  - name: locks a password
    user: {name: clerk, password_lock: true}
    thorough: true
  - name: has that in the shadow file
    shell: grep ^clerk /etc/shadow | cut -d':' -f2,4-
  - name: unlocks it, and lifts the expiry
    user: {name: clerk, password_lock: false, expires: -1}
    thorough: true
  - name: pretends to add a user to a group that is not there yet
    user: {name: later, group: coffee}
    check_mode: true
  - name: adds a user with a locked password and an expiry
    user: name=guest password=! expires=4102444800 system=yes create_home=no state=present
    thorough: true
    differs:
      changed: {muster: false, because: Ansible gives this account its expiry only on the second run.}
  - name: makes an SSH key
    user: {name: keeper, generate_ssh_key: true, ssh_key_type: ed25519, ssh_key_passphrase: open sesame}
    thorough: true
  - name: has protected that key
    shell: cd ~keeper; stat -c '%a %U %n' .ssh .ssh/*; ssh-keygen -y -P 'open sesame' -f .ssh/id_ed25519 | cut -d' ' -f1,3-
  - shell: echo 'ssh-rsa AAAA elsewhere' > ~keeper/.ssh/id_rsa.pub
  - name: keeps a public key whose private half is elsewhere
    user: {name: keeper, generate_ssh_key: true}
    thorough: true
  - shell: mkdir -p /home/heir/.ssh && echo inherited > /home/heir/.ssh/id_ed25519
  - user: {name: heir, generate_ssh_key: true, ssh_key_type: ed25519}
  - name: has kept that key, and the one in a home that a new user took over
    shell: cat ~keeper/.ssh/id_rsa* ~heir/.ssh/*
  - user: {name: heir, generate_ssh_key: true, ssh_key_type: ed25519, force: true}
  - name: has replaced a key by force
    shell: ssh-keygen -y -f ~heir/.ssh/id_ed25519 | cut -d' ' -f1; rm ~keeper/.ssh/id_rsa.pub
  - name: removes a user and the home
    user: {name: shop, state: absent, remove: true}
    thorough: true
    differs:
      stderr*: muster keeps userdel's remarks only if it fails.
