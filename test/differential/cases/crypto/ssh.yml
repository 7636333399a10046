volatile: [fingerprint, public_key]
causes:
  missing folder: directory \S+ does not exist
  unreadable key: unable to read the key
  wrong key: wrong type
  bad size: 256, 384 or 521
tasks:
  - name: makes a host key, as hardening roles do
    community.crypto.openssh_keypair:
      {state: present, type: rsa, size: "2048", path: "{{ dir }}/rsa", force: false, regenerate: partial_idempotence}
    thorough: true
  - name: makes a key with a comment, an owner and a mode
    openssh_keypair: {path: "{{ dir }}/a", type: ed25519, comment: two words, owner: ubuntu, group: admin, mode: "0640"}
    thorough: true
    register: first
  - name: changes only the comment
    openssh_keypair: {path: "{{ dir }}/a", type: ed25519, size: 999, comment: other}
    thorough: true
  - shell: echo junk > {{ dir }}/a.pub
  - name: restores the public file
    openssh_keypair: {path: "{{ dir }}/a", type: ed25519, regenerate: never}
    thorough: true
  - name: keeps a key of another type if told to
    openssh_keypair: {path: "{{ dir }}/a", type: ecdsa, regenerate: never}
    register: kept
  - name: fails for a key of another type if told to
    openssh_keypair: {path: "{{ dir }}/a", type: ecdsa, regenerate: fail}
    fails: wrong key
  - name: replaces a key of another type, and keeps its owner and mode
    openssh_keypair: {path: "{{ dir }}/a", type: ecdsa, size: 384}
    thorough: true
    register: replaced
  - name: replaces a key by force
    openssh_keypair: {path: "{{ dir }}/a", type: ecdsa, size: 384, force: true}
    register: forced
  - name: had the same key until it was replaced
    debug:
      msg: "{{ [first.public_key == kept.public_key, kept.public_key == replaced.public_key, replaced.public_key == forced.public_key] }}"
  - shell: cp /srv/keys/ecc {{ dir }}/known
  - name: gives an existing key its public file
    openssh_keypair: {path: "{{ dir }}/known", type: ecdsa, size: 384}
    register: known
  - name: gave its fingerprint and public key
    debug: {msg: "{{ known.fingerprint }} {{ known.public_key }}"}

  - name: makes a key with a passphrase
    openssh_keypair: {path: "{{ dir }}/locked", type: ed25519, passphrase: open sesame}
    thorough: true
  - name: leaves a key whose passphrase is not given
    openssh_keypair: {path: "{{ dir }}/locked", type: ed25519}
    fails: unreadable key
  - name: leaves a key that lacks the given passphrase
    openssh_keypair: {path: "{{ dir }}/rsa", type: ed25519, passphrase: open sesame}
    fails: unreadable key
  - name: replaces a key that it cannot read if told to
    openssh_keypair: {path: "{{ dir }}/locked", type: ecdsa, regenerate: full_idempotence}
  - name: replaces a key in another format
    openssh_keypair: {path: "{{ dir }}/locked", type: ecdsa, backend: cryptography, private_key_format: pkcs8}
    thorough: true
  - shell: cd {{ dir }}; ln -s known link
  - name: replaces a link, and not the key that it leads to
    openssh_keypair: {path: "{{ dir }}/link", type: ed25519}

  - name: fails for a size that the type lacks
    openssh_keypair: {path: "{{ dir }}/no", type: ecdsa, size: 300}
    fails: bad size
  - name: fails for a directory
    openssh_keypair: {path: "{{ dir }}", type: ed25519, force: true}
    fails: {is a directory: /srv/case}
  - name: fails for a missing folder
    openssh_keypair: {path: "{{ dir }}/no/a", type: ed25519}
    fails: {missing folder: /srv/case/no}
    differs: {name: The message names the folder.}
  - shell: cd {{ dir }}; cp -p rsa gone; cp -p rsa.pub gone.pub
  - name: removes both files
    openssh_keypair: {path: "{{ dir }}/gone", state: absent}
    thorough: true
  # Of a random key, only its kind can be compared.
  - shell: |
      cd {{ dir }}; cmp known /srv/keys/ecc || exit
      sed -i '2,$d' rsa a locked link known
      for name in rsa a locked link known; do kind=$(cut -d ' ' -f 1,3- $name.pub); echo $kind > $name.pub; done
