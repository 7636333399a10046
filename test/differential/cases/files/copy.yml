differs:
  src: Ansible gives the path of a temporary copy, and muster that of the source.
  results.*.src: As src.
tasks:
  - shell: |
      cd {{ dir }}; mkdir into; echo old > kept; chown ubuntu:adm kept; chmod 640 kept; setfacl -m u:admin:r kept
      echo target > target; ln -s target link1; ln -s target link2; head -c 300000 /dev/zero > large
      mkdir -p from/in/empty; echo x > from/in/x; chmod 700 from/in/x; ln -s in/x from/link
  - name: writes content
    copy: {content: "héllo\n", dest: "{{ dir }}/a", owner: ubuntu, mode: "u=rw,g=r,o="}
    thorough: true
  - name: changes only the mode
    copy: {content: "héllo\n", dest: "{{ dir }}/a", mode: "0600"}
  - name: writes an empty file, and a dictionary as JSON
    copy: {content: "{{ item.1 }}", dest: "{{ dir }}/{{ item.0 }}"}
    loop: [[empty, ""], [json, {b: [1, true], a: null}]]
  - name: keeps owner, mode and ACL, and a backup
    copy: {content: new, dest: "{{ dir }}/kept", backup: true}
  - name: shows the ACL
    command: getfacl -cp {{ dir }}/kept
  - name: leaves a file alone without force
    copy: {content: other, dest: "{{ dir }}/kept", force: false, mode: "0600"}
  - name: copies a binary file into a folder
    copy: {src: small.bin, dest: "{{ dir }}/into"}
    thorough: true
  - name: makes the folders of a dest that ends in a slash
    copy: {src: hello.txt, dest: "{{ dir }}/new/folder/", directory_mode: "0750", owner: ubuntu}
  - name: fails for a missing folder otherwise
    copy: {src: hello.txt, dest: "{{ dir }}/no/file"}
    fails: {missing path: /srv/case/no}
  - name: preserves the mode
    copy: {src: tool.sh, dest: "{{ dir }}/tool", mode: preserve}
  - name: replaces a link
    copy: {content: "target\n", dest: "{{ dir }}/link1"}
  - name: follows a link
    copy: {content: through, dest: "{{ dir }}/link2", follow: true}
  - name: accepts what validates
    copy: {content: good, dest: "{{ dir }}/checked", validate: "grep -q good %s"}
  - name: rejects what does not
    copy: {content: bad, dest: "{{ dir }}/checked", validate: "grep -c good %s"}
    fails: rejected by validate
  - name: checks a checksum
    copy: {src: hello.txt, dest: "{{ dir }}/summed", checksum: "0000000000000000000000000000000000000000"}
    fails: wrong checksum
  - name: refuses content for a folder
    copy: {content: x, dest: "{{ dir }}/into"}
    fails: {is a directory: dest}
  - name: fails for a missing source
    copy: {src: missing.txt, dest: "{{ dir }}/x"}
    fails: {missing path: missing.txt}
  - name: copies a folder
    copy: {src: tree, dest: "{{ dir }}/whole", mode: "0640", directory_mode: "0750", owner: ubuntu}
    thorough: true
  - name: copies what a folder holds, with links as links
    copy: {src: tree/, dest: "{{ dir }}/contents", local_follow: false}
  - name: copies a large file within the host
    copy: {src: "{{ dir }}/large", dest: "{{ dir }}/into/", remote_src: true}
    thorough: true
  - name: copies a folder within the host
    copy: {src: "{{ dir }}/from", dest: "{{ dir }}/into", remote_src: true, group: adm}
    thorough: true
  - name: fails for a missing source on the host
    copy: {src: "{{ dir }}/missing", dest: "{{ dir }}/x", remote_src: true}
    fails: {missing path: /srv/case/missing}
  - name: fails where it may not write
    copy: {content: x, dest: "{{ dir }}/denied"}
    become: false
    fails: denied
  - name: renders a template
    template: {src: site.conf.j2, dest: "{{ dir }}/site.conf", mode: "0644"}
    vars: {ports: [1, 80, 443]}
    thorough: true
  - name: renders into a folder, stripping blocks
    template: {src: site.conf.j2, dest: "{{ dir }}/into", lstrip_blocks: true}
    vars: {ports: [80]}
  - name: takes other delimiters and newlines
    template:
      src: other.j2
      dest: "{{ dir }}/other"
      variable_start_string: "<<"
      variable_end_string: ">>"
      newline_sequence: '\r\n'
    vars: {name: Ada}
  - name: fails for an undefined variable
    template: {src: site.conf.j2, dest: "{{ dir }}/site.conf"}
    fails: {undefined variable: ports}
  - name: assembles fragments from the controller
    assemble: {src: parts, dest: "{{ dir }}/assembled", remote_src: false, delimiter: "# ---"}
    differs:
      msg: {muster: OK, because: Ansible says so only for fragments on the host.}
  - copy: {src: parts/, dest: "{{ dir }}/parts"}
  - name: assembles fragments on the host
    assemble: {src: "{{ dir }}/parts", dest: "{{ dir }}/joined", regexp: '^\d', mode: "0600"}
    thorough: true
