volatile: [fingerprint, dhparams]
causes:
  unreadable key: unable to read the key|wrong or empty passphrase
  wrong key: wrong (type|format)
  no such format: in the (required )?format
tasks:
  - name: makes an RSA key
    community.crypto.openssl_privatekey: {path: "{{ dir }}/rsa", size: 2048, owner: ubuntu}
    thorough: true
  - name: makes an ECC key with a passphrase
    openssl_privatekey: {path: "{{ dir }}/ecc", type: ECC, curve: secp256r1, passphrase: open sesame, cipher: auto, mode: "640"}
    thorough: true
  - name: makes an Ed25519 key
    openssl_privatekey: {path: "{{ dir }}/ed", type: Ed25519, select_crypto_backend: auto}
    thorough: true
  - name: makes a raw key
    openssl_privatekey: {path: "{{ dir }}/raw", type: X448, format: raw}
    thorough: true
  - name: makes a DSA key
    openssl_privatekey: {path: "{{ dir }}/dsa", type: DSA, size: 1024, format: pkcs8}

  - shell: install -m 644 /srv/keys/rsa {{ dir }}/known
  - name: keeps a key in any format, and closes its mode
    openssl_privatekey: {path: "{{ dir }}/known", size: 1024, return_content: true}
    thorough: true
    register: known
  - name: gave its fingerprints
    debug: {msg: "{{ known.fingerprint }}"}
  - name: keeps a key of another size if told to
    openssl_privatekey: {path: "{{ dir }}/known", regenerate: never}
  - name: fails for another size or format if told to
    openssl_privatekey: {path: "{{ dir }}/known", regenerate: fail, size: "{{ item[0] }}", format: "{{ item[1] }}"}
    loop: [[2048, pkcs8], [1024, auto]]
    fails: [wrong key, wrong key]
  - name: converts a key
    openssl_privatekey: {path: "{{ dir }}/known", size: 1024, format: pkcs1, format_mismatch: convert, regenerate: fail}
    thorough: true
  - name: leaves a key with another passphrase if told to
    openssl_privatekey: {path: "{{ dir }}/known", size: 1024, passphrase: open sesame, regenerate: partial_idempotence}
    fails: unreadable key
  - name: replaces a key of another type, with a backup
    openssl_privatekey: {path: "{{ dir }}/known", type: Ed448, backup: true}
    thorough: true
  - shell: cd {{ dir }}; openssl pkey -in known.*~ | cmp - /srv/keys/rsa && echo junk > junk
  - name: replaces what is no key
    openssl_privatekey: {path: "{{ dir }}/junk", type: Ed25519}
  - name: fails for ECC with no curve
    openssl_privatekey: {path: "{{ dir }}/no", type: ECC}
    fails: {missing parameter: curve}
  - name: fails for a format that the type lacks
    openssl_privatekey: {path: "{{ dir }}/no", type: Ed25519, format: pkcs1}
    fails: {no such format: pkcs1}
  - name: removes a key, with a backup
    openssl_privatekey: {path: "{{ dir }}/junk", state: absent, backup: true}
    thorough: true

  - name: describes keys
    community.crypto.openssl_privatekey_info: {path: "/srv/keys/{{ item }}", check_consistency: true}
    loop: [rsa, ecc, ed25519]
  - name: gives the secret numbers if asked
    openssl_privatekey_info: {path: "/srv/keys/{{ item }}", return_private_key_data: true}
    loop: [rsa, ecc]
  - slurp: {src: /srv/keys/locked}
    register: locked
  - name: describes a key given as text, with its passphrase
    openssl_privatekey_info: {content: "{{ locked.content | b64decode }}", passphrase: open sesame}
  - name: fails for a key that it cannot read
    openssl_privatekey_info: {path: "/srv/keys/{{ item }}"}
    loop: [locked, none]
    fails: [unreadable key, {missing path: /srv/keys/none}]

  - name: writes a public key
    openssl_publickey: {path: "{{ dir }}/public.pem", privatekey_path: /srv/keys/ecc}
    thorough: true
  - name: writes a public key for OpenSSH
    openssl_publickey:
      {path: "{{ dir }}/public.ssh", privatekey_path: /srv/keys/locked, privatekey_passphrase: open sesame, format: OpenSSH}
    thorough: true

  - name: makes Diffie-Hellman parameters, as hardening roles do
    community.crypto.openssl_dhparam: {path: "{{ dir }}/dh", size: "512", mode: "0640", owner: ubuntu, group: admin}
    thorough: true
  - name: replaces parameters of another size
    openssl_dhparam: {path: "{{ dir }}/dh", size: 520, return_content: true}
    thorough: true
  # Of a random key, only its kind can be compared.
  - shell: cd {{ dir }}; sed -i '2,$d' rsa ecc ed dsa known *~ dh; size=$(wc -c < raw); echo $size > raw
