host: {packages: [python3-passlib]}
volatile: [msg]
tasks:
  - name: makes the file and its folder
    htpasswd: {path: "{{ dir }}/web/users", name: ann, password: first secret, hash_scheme: ldap_sha1, mode: "0640"}
    thorough: true
  - shell: printf '# staff\nbob:%s\n' "$(openssl passwd -apr1 -salt abcdefgh 'second secret')" >> {{ dir }}/web/users
  - name: knows a hash that another program made
    htpasswd: {dest: "{{ dir }}/web/users", username: bob, password: second secret}
  - name: changes a password
    htpasswd: {path: "{{ dir }}/web/users", name: ann, password: third secret, crypt_scheme: ldap_sha1}
    thorough: true
  - name: adds a user with the usual scheme
    htpasswd: {path: "{{ dir }}/web/users", name: an, password: fourth secret}
    thorough: true
  - name: the hash is the one that openssl makes
    shell: grep -cxF "an:$(openssl passwd -apr1 -salt "$(grep ^an. users | tail -1 | cut -d$ -f3)" 'fourth secret')" users
    args: {chdir: "{{ dir }}/web"}
  - name: removes a user
    htpasswd: {path: "{{ dir }}/web/users", name: an, state: absent}
    thorough: true
  - name: removes from no file
    htpasswd: {path: "{{ dir }}/none", name: ann, state: absent}
  - name: does not create when told not to
    htpasswd: {path: "{{ dir }}/none", name: ann, password: first secret, create: false}
    fails: {missing path: /srv/case/none}
