tasks:
  - shell: cd {{ dir }}; mkdir folder; echo old > old; echo old > kept
  - name: downloads
    get_url: {url: "{{ web }}/file.txt", dest: "{{ dir }}/a", mode: "0640", owner: ubuntu}
    thorough: true
    differs:
      checksum_src: In check mode Ansible sums an empty download.
      checksum_dest: As checksum_src.
      src: As checksum_src.
  - name: downloads again by force, and finds the same
    get_url: {url: "{{ web }}/file.txt", dest: "{{ dir }}/a", force: true}
  - name: lets the server name the file
    get_url: {url: "{{ web }}/{{ item }}", dest: "{{ dir }}/folder"}
    loop: [named, file.txt, file.txt]
  - name: replaces a file that has another checksum
    get_url: {url: "{{ web }}/file.txt", dest: "{{ dir }}/old", checksum: "sha256:{{ web }}/sums", backup: true}
    thorough: true
    differs:
      checksum_src: In check mode Ansible sums an empty download.
      checksum_dest: As checksum_src.
      src: As checksum_src.
  - name: keeps the old file if the checksum is wrong
    get_url: {url: "{{ web }}/file.txt", dest: "{{ dir }}/kept", checksum: "md5:00000000000000000000000000000000"}
    fails: {wrong checksum: ["00000000000000000000000000000000", a196f9208c4cb04242aa4e3287ff5755]}
  - name: fails for a missing file
    get_url: {url: "{{ web }}/missing", dest: "{{ dir }}/b"}
    fails: {HTTP status: 404}
  - name: fails for a missing folder
    get_url: {url: "{{ web }}/file.txt", dest: "{{ dir }}/no/b"}
    fails: {missing path: /srv/case/no}
  - name: fails for a certificate that it does not trust
    get_url: {url: "{{ secure }}/file.txt", dest: "{{ dir }}/b"}
    fails: untrusted certificate
  - name: logs in over TLS
    get_url: {url: "{{ secure }}/basic", dest: "{{ dir }}/c", validate_certs: false, url_username: ada, url_password: lovelace}
  - name: takes a file URL
    get_url: {url: "file://{{ dir }}/kept", dest: "{{ dir }}/d"}
    differs:
      status_code: {muster: 200, because: Ansible has no status for a file URL.}
      msg: muster knows no length for a file URL.
