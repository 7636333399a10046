host: {setUp: "rm -f /etc/apt/trusted.gpg.d/*"}
tasks:
  - name: adds a key from text
    apt_key: {data: "{{ lookup('file', 'first.asc') }}"}
    thorough: true
  - name: adds a key from a URL to a keyring
    apt_key: {url: "{{ server }}/second.asc", keyring: /etc/apt/trusted.gpg.d/second.gpg}
    thorough: true
  - name: fetches nothing for an id that is there
    apt_key: {id: "0x127DE144B7572DC3", url: "{{ server }}/nowhere"}
    differs:
      id: {muster: 127DE144B7572DC3, because: muster drops the 0x.}
  - name: removes a key by its id
    apt_key: {id: 49EA8D6324A4273C75528F262C2979B7115C86B3, state: absent}
    thorough: true
  - name: asks a key server
    apt_key: {keyserver: "{{ server | replace('http', 'hkp') }}", id: 49EA8D6324A4273C75528F262C2979B7115C86B3}
    differs:
      after: The keys are in other files, so in another order.
  - name: fails for a file that holds no key
    apt_key: {file: /etc/passwd}
    fails: {not a key: /etc/passwd}
    differs:
      std*: muster runs no gpg.
  - name: fails for an id that is none
    apt_key: {id: tea}
    fails: {bad value: key_id}
    differs:
      id: Ansible echoes the bad id.
