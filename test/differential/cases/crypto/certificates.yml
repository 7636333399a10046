volatile: [serial_number, fingerprints]
causes:
  bad name: cannot parse|2 character country code
  bad time: time .* is invalid
  wrong key: does not belong
  no certificate: holds no certificate|no BEGIN CERTIFICATE
tasks:
  # RSA and Ed25519 always sign alike, so these requests are compared byte for byte.
  - name: makes a request for a common name
    community.crypto.openssl_csr:
      {path: "{{ dir }}/web.csr", privatekey_path: /srv/keys/rsa, common_name: web.example, mode: "640", owner: ubuntu}
    thorough: true
  - name: makes a request with every extension
    openssl_csr:
      path: "{{ dir }}/all.csr"
      privatekey_path: /srv/keys/locked
      privatekey_passphrase: open sesame
      digest: sha384
      CN: all.example
      C: DE
      ST: Baden-Württemberg
      L: "it's \"here\" $HOME"
      O: A/B, C+D
      OU: ""
      E: ops@example.org
      subject: {DC: [example, org], serialNumber: "17"}
      subject_alt_name:
        - DNS:*.bücher.example
        - IP:10.0.0.1
        - IP:2001:db8:0:0:0:0:0:1
        - email:ops@bücher.example
        - URI:https://bücher.example:8443/a
        - RID:2.999.1
        - otherName:1.3.6.1.4.1.311.20.2.3;0c:01:61
        - dirName:CN=a\, b,O=c
      subject_alt_name_critical: true
      key_usage: [digitalSignature, Key Agreement, decipherOnly]
      key_usage_critical: true
      extended_key_usage: [serverAuth, 1.2.3.4, TLS Web Client Authentication]
      basic_constraints: ["CA:TRUE", "pathlen:0"]
      ocsp_must_staple: true
      name_constraints_permitted: ["DNS:.example", "IP:10.0.0.0/8", "IP:2001:db8::/32"]
      name_constraints_excluded: ["email:.other.example"]
      subject_key_identifier: "00:1a:ff"
      authority_key_identifier: "01:02"
      authority_cert_issuer: ["DNS:ca.example"]
      authority_cert_serial_number: 200
      crl_distribution_points:
        - {full_name: ["URI:http://ca.example/crl"], reasons: [key_compromise, aa_compromise]}
        - {relative_name: [CN=list], crl_issuer: ["dirName:CN=issuer"]}
    thorough: true
  - name: makes a request with nothing in it
    openssl_csr: {path: "{{ dir }}/b.csr", privatekey_path: /srv/keys/ed25519, return_content: true}
    thorough: true
  - name: changes a request only for what counts
    openssl_csr: "{{ {'path': dir + '/b.csr', 'privatekey_path': '/srv/keys/ed25519'} | combine(item) }}"
    loop:
      - {subject: {CN: a, O: b}, subject_alt_name: "DNS:a,DNS:b"}
      - {subject: {O: b, CN: a}, subject_alt_name: "DNS:b,DNS:a", digest: sha512, key_usage: []}
      - {subject_ordered: [{O: b}, {CN: a}], subject_alt_name: "DNS:b,DNS:a"}
      - {O: b, CN: a, subject_alt_name: "DNS:b,DNS:a", subject_alt_name_critical: true}
      - {O: b, CN: a, use_common_name_for_san: false}
      - {O: b, CN: a, use_common_name_for_san: false, privatekey_path: /srv/keys/rsa}
      - {O: b, CN: a, create_subject_key_identifier: true}
  - name: fails for a name that is none
    openssl_csr: "{{ {'path': dir + '/no', 'privatekey_path': '/srv/keys/rsa'} | combine(item) }}"
    loop: [{subject_alt_name: [web.example]}, {subject_alt_name: ["IP:10.0.0"]}, {C: Germany}]
    fails: [bad name, bad name, bad name]

  - name: makes a certificate that signs itself
    community.crypto.x509_certificate:
      path: "{{ dir }}/all.crt"
      privatekey_path: /srv/keys/rsa
      csr_path: "{{ dir }}/all.csr"
      provider: selfsigned
      selfsigned_not_before: "20200101000000Z"
      selfsigned_not_after: "202101010000+0130"
      mode: "640"
    thorough: true
  - name: describes it
    community.crypto.x509_certificate_info:
      path: "{{ dir }}/all.crt"
      valid_at: {now: +0s, then: "20200601000000Z", before: "20190101000000Z"}
  - shell: cd {{ dir }}; openssl x509 -in all.crt -outform DER -out /srv/keys/all.der
  - name: describes it from DER, with names as people write them
    community.crypto.x509_certificate_info: {path: /srv/keys/all.der, name_encoding: unicode}

  - openssl_csr:
      {path: /srv/keys/ca.csr, privatekey_path: /srv/keys/ecc, CN: CA, basic_constraints: "CA:TRUE", key_usage: keyCertSign}
  - community.crypto.x509_certificate:
      {path: /srv/keys/ca.crt, privatekey_path: /srv/keys/ecc, csr_path: /srv/keys/ca.csr, provider: selfsigned}
  - set_fact:
      signing:
        path: "{{ dir }}/web.crt"
        csr_path: "{{ dir }}/web.csr"
        provider: ownca
        ownca_path: /srv/keys/ca.crt
        ownca_privatekey_path: /srv/keys/ecc
        ownca_not_before: "20200101000000Z"
        ownca_not_after: "20990101000000Z"
  - name: has a CA sign a request
    community.crypto.x509_certificate: "{{ signing }}"
    thorough: true
  - name: describes what the CA signed
    community.crypto.x509_certificate_info: {path: "{{ dir }}/web.crt"}
  - command: openssl verify -CAfile /srv/keys/ca.crt -verify_hostname web.example {{ dir }}/web.crt
  - name: finds a change only in what counts
    community.crypto.x509_certificate: "{{ signing | combine(item) }}"
    check_mode: true
    loop:
      - {privatekey_path: /srv/keys/rsa, ownca_digest: sha512, ownca_not_after: "20980101000000Z"}
      - {ignore_timestamps: false}
      - {ignore_timestamps: false, ownca_not_after: "20980101000000Z"}
      - {ownca_create_authority_key_identifier: false}
      - {ownca_create_subject_key_identifier: never_create}
      - {ownca_create_subject_key_identifier: always_create}
      - {csr_path: /srv/case/b.csr}
      - {ownca_path: /srv/case/all.crt, ownca_privatekey_path: /srv/keys/rsa}
      - {force: true}
    differs:
      results.0.notAfter: {muster: "20990101000000Z", because: Ansible gives the date that it would not write.}
  - slurp: {src: "{{ item }}"}
    loop: [/srv/case/b.csr, /srv/keys/ca.crt, /srv/keys/ecc]
    register: texts
  - name: takes the request, the CA and its key as text
    community.crypto.x509_certificate:
      path: "{{ dir }}/b.crt"
      provider: ownca
      csr_content: "{{ texts.results[0].content | b64decode }}"
      ownca_content: "{{ texts.results[1].content | b64decode }}"
      ownca_privatekey_content: "{{ texts.results[2].content | b64decode }}"
      ownca_not_before: "20200101000000Z"
      ownca_not_after: "20990101000000Z"
    thorough: true
  - command: openssl verify -CAfile /srv/keys/ca.crt {{ dir }}/b.crt
  - name: fails for what it cannot sign with
    community.crypto.x509_certificate: "{{ signing | combine(item) }}"
    loop: [{ownca_privatekey_path: /srv/keys/rsa}, {csr_path: /srv/case/none}, {ownca_not_after: soon}]
    fails: [wrong key, {missing path: /srv/case/none}, {bad time: ownca_not_after}]
  - name: fails to describe what is no certificate
    community.crypto.x509_certificate_info: {path: "/srv/keys/{{ item }}"}
    loop: [rsa, none]
    fails: [no certificate, {missing path: /srv/keys/none}]

  - name: bundles a key and its certificate
    community.crypto.openssl_pkcs12:
      action: export
      path: "{{ dir }}/web.p12"
      friendly_name: web
      privatekey_path: /srv/keys/rsa
      certificate_path: "{{ dir }}/web.crt"
      state: present
      mode: "600"
      owner: ubuntu
    thorough: true
  - name: changes a bundle only for what counts
    openssl_pkcs12: "{{ bundle | combine(item) }}"
    vars:
      bundle: {path: /srv/case/b.p12, name: b, privatekey_path: /srv/keys/rsa, certificate_path: /srv/case/web.crt}
    loop:
      - {}
      - {name: "né \"b\""}
      - {name: "né \"b\""}
      - {other_certificates: [/srv/keys/ca.crt]}
      - {other_certificates: [/srv/keys/ca.crt], passphrase: zq}
      - {other_certificates: [/srv/keys/ca.crt], passphrase: zq, encryption_level: compatibility2022}
      - {privatekey_path: /srv/keys/ed25519, certificate_path: /srv/case/b.crt}
  - name: removes a certificate
    community.crypto.x509_certificate: {path: "{{ dir }}/b.crt", state: absent}
    thorough: true
  # Serial numbers and salts are random.
  - shell: cd {{ dir }}; truncate -s 0 *.crt *.p12
