differs:
  results.*.body: Ansible adds an empty body to some answers without one.
tasks:
  - name: gets JSON
    uri: {url: "{{ web }}/echo?a=b", headers: {X-Token: 'a "b" \c'}}
    thorough: true
  - name: sends each kind of body
    uri: {url: "{{ web }}/echo", method: post, body: "{{ item.1 }}", body_format: "{{ item.0 }}"}
    loop: &bodies
      - [json, {a: [1, "é"]}]
      - [form-urlencoded, {a: b c, list: [1, 2]}]
      - [raw, "@not a file\n"]
  - name: sends each kind of body from the controller
    uri: {url: "{{ web }}/echo", method: PUT, body: "{{ item.1 }}", body_format: "{{ item.0 }}"}
    loop: *bodies
    delegate_to: localhost
    become: false
  - name: sends a file
    uri: {url: "{{ web }}/echo", method: PUT, src: hello.txt, headers: {Content-Type: text/plain}}
  - name: sends a file of the host
    uri: {url: "{{ web }}/echo", method: PUT, src: /etc/hostname, remote_src: true}
  - name: asks only for the head
    uri: {url: "{{ web }}/file.txt", method: HEAD}
  - name: fails for another status, with the body
    uri: {url: "{{ web }}/missing", return_content: true}
    fails: {HTTP status: 404}
  - name: accepts the statuses that it is given
    uri: {url: "{{ web }}/missing", status_code: [200, 404]}
  - name: follows redirects as told
    uri: {url: "{{ web }}/redirect/{{ item.0 }}", method: "{{ item.1 }}", follow_redirects: "{{ item.2 }}", status_code: [200, 302]}
    loop: [[302, GET, safe], [302, POST, safe], [302, GET, none], [303, POST, all], [307, DELETE, all]]
    differs:
      results.*.set_cookie: For a redirect that it does not follow, Ansible keeps only the last of a repeated header.
  - name: logs in
    uri: {url: "{{ web }}/{{ item.0 }}", user: ada, password: "{{ item.1 }}", force_basic_auth: "{{ item.2 }}"}
    loop: [[basic, lovelace, true], [basic, lovelace, false], [digest, lovelace, false], [basic, mistaken, true]]
    loop_control: {label: "{{ item.0 }}"}
    fails: {HTTP status: 401}
  - name: unpacks gzip
    uri: {url: "{{ web }}/gzip", return_content: true}
  - name: unpacks gzip on the controller
    uri: {url: "{{ web }}/gzip", return_content: true}
    delegate_to: localhost
    become: false
  - name: checks certificates as told
    uri: {url: "{{ secure }}/file.txt", validate_certs: "{{ item.0 }}", ca_path: "{{ item.1 or omit }}"}
    loop: [[true, ""], [false, ""], [true, /etc/ssl/test.pem]]
    fails: untrusted certificate
  - name: checks certificates on the controller
    uri: {url: "{{ secure }}/file.txt", validate_certs: "{{ item }}"}
    loop: [true, false]
    delegate_to: localhost
    become: false
    fails: untrusted certificate
  - name: fails where nothing listens
    uri: {url: "http://127.0.0.1:9/", return_content: true}
    fails: no connection
  - name: saves the body
    uri: {url: "{{ web }}/file.txt", dest: "{{ dir }}/saved", mode: "0600", status_code: [200, 304]}
    loop: [first, second]
  - name: does nothing where its file exists
    uri: {url: "{{ web }}/missing", creates: "{{ dir }}/saved"}
