volatile: [msg]
tasks:
  - shell: printf '192.0.2.1 one uno\n192.0.2.1 two\n192.0.2.1 three\n' >> /etc/hosts
  - name: reads one account
    getent: {database: passwd, key: root}
    thorough: true
  - name: sets the fact
    debug: {var: "getent_passwd.root[4]"}
  - name: splits at blanks
    getent: {database: hosts, key: uno, service: files}
  - name: lists the rows that share a key
    getent: {database: hosts}
  - name: splits where it is told to
    getent: {database: group, key: "0", split: "x"}
  - name: fails on a missing key
    getent: {database: passwd, key: nobody-here}
    fails: unknown entry
  - name: forgives a missing key
    getent: {database: passwd, key: nobody-here, fail_key: false}
