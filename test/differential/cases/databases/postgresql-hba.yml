causes:
  conflicting parameters: must not be set|mutually exclusive
  missing path: does(n't| not) exist
  host bits: has host bits set
  no mask: needs (a|to contain a) netmask
differs:
  files.*.text: muster ends the last line, and adds no empty one. The last step compares the rest.
  pg_hba_string: For the same reason.
tasks:
  - copy:
      dest: "{{ dir }}/{{ item }}"
      mode: "0600"
      content: |
        # Who may log in
        local   all             postgres                                peer

        # TYPE  DATABASE        USER            ADDRESS                 METHOD
        local   all             all                                     peer
        host    all             all             127.0.0.1/32            scram-sha-256 # loopback
        host    all             all             ::1/128                 scram-sha-256
        include_dir conf.d
        host    replication     all             10.0.0.0  255.0.0.0     md5
        hostssl b,"my db"       +staff          .example.com            ldap ldapserver=ldap.example.com ldapprefix="cn="
        local   replication     all                                     peer
    loop: [sorted, unsorted]
  - name: only reads
    postgresql_pg_hba: {dest: "{{ dir }}/sorted"}
  - name: finds a rule that is there
    postgresql_pg_hba: {dest: "{{ dir }}/sorted", contype: host, databases: replication, source: 10.0.0.0/8}
  - name: adds a rule, and sorts
    postgresql_pg_hba: {dest: "{{ dir }}/sorted", contype: host, users: "kim,al", databases: shop, source: 10.1.0.0/16, method: scram-sha-256, comment: tills}
    thorough: true
  - name: changes a rule
    postgresql_pg_hba: {dest: "{{ dir }}/sorted", contype: local, method: ident, options: map=staff}
    thorough: true
  - name: removes a rule
    postgresql_pg_hba: {dest: "{{ dir }}/sorted", contype: host, address: "::1/128", state: absent}
    thorough: true
  - name: adds a rule at the end
    postgresql_pg_hba: {dest: "{{ dir }}/unsorted", contype: host, address: 192.168.0.0, netmask: 255.255.0.0, sort_rules: false}
    thorough: true
  - name: changes a rule in its place
    postgresql_pg_hba: {dest: "{{ dir }}/unsorted", contype: host, address: 127.0.0.1/32, method: trust, sort_rules: false}
  - name: meets a comment that the task lacks
    postgresql_pg_hba: {dest: "{{ dir }}/sorted", contype: host, address: 127.0.0.1/32, method: scram-sha-256}
  - name: creates a file with rules of every kind
    postgresql_pg_hba:
      dest: "{{ dir }}/new"
      create: true
      mode: "0600"
      rules:
        - {contype: host, address: all}
        - {contype: host, address: samenet}
        - {contype: host}
        - {contype: host, address: .example.com}
        - {contype: host, address: db.example.com}
        - {contype: host, address: 0.0.0.0/0}
        - {contype: host, address: "::/0"}
        - {contype: host, address: "fd00::/64"}
        - {contype: host, address: "fd00::/120"}
        - {contype: host, address: 10.0.0.0/8}
        - {contype: hostssl, address: 10.0.0.0/8}
        - {contype: hostnossl, address: 10.0.0.0/8, method: reject}
        - {contype: host, address: 9.0.0.0/8}
        - {contype: host, address: 10.0.0.0/8, users: kim}
        - {contype: host, address: 10.0.0.0/8, users: "al,kim"}
        - {contype: host, address: 10.0.0.0/8, users: +staff}
        - {contype: host, address: 10.0.0.0/8, users: al}
        - {contype: host, address: 10.0.0.0/8, databases: shop}
        - {contype: host, address: 10.0.0.0/8, databases: "b,a"}
        - {contype: host, address: 10.0.0.0/8, databases: replication}
        - {contype: host, address: 10.0.0.0/8, databases: sameuser}
        - {contype: host, address: 10.0.0.7/32}
        - {contype: local}
        - {contype: local, users: kim}
    thorough: true
  - shell: cp {{ dir }}/new {{ dir }}/replaced
  - name: replaces all rules
    postgresql_pg_hba:
      dest: "{{ dir }}/replaced"
      overwrite: true
      rules_behavior: combine
      contype: hostssl
      method: cert
      rules: [{users: kim, address: 10.0.0.1/32}, {users: al, address: 10.0.0.2/32, method: trust}]
      backup: true
      backup_file: "{{ dir }}/backup"
    thorough: true
  - name: fails for rules beside a rule
    postgresql_pg_hba: {dest: "{{ dir }}/new", contype: host, rules: [{contype: local}]}
    fails: {conflicting parameters: contype}
  - name: fails for a file that is not there
    postgresql_pg_hba: {dest: "{{ dir }}/none", contype: local}
    fails: {missing path: /srv/case/none}
  - name: fails for a network with a host's bits
    postgresql_pg_hba: {dest: "{{ dir }}/new", contype: host, address: 10.0.0.1/8}
    fails: {host bits: 10.0.0.1/8}
  - name: fails for an address with no mask
    postgresql_pg_hba: {dest: "{{ dir }}/unsorted", contype: host, address: 10.0.0.1, sort_rules: false}
    fails: no mask
  - name: has those files
    shell: cd {{ dir }}; grep . sorted unsorted new replaced backup
