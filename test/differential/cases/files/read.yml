volatile: [version, attr_flags, attributes, blocks, block_size, disk_usage_bytes]
tasks:
  - shell: |
      cd {{ dir }}; mkdir -p tree/sub/deep tree/.hidden; printf 'one\ntwo\n' > tree/a.log; printf '\0\377' > binary
      head -c 2048 /dev/zero > tree/sub/b.log; touch -d '10 days ago' tree/sub/deep/old.txt; touch tree/.dot tree/.hidden/in.log
      ln -s a.log tree/link; ln -s nowhere dangling; chown 4321:4321 binary; chmod 4750 binary; chmod 600 tree/sub/b.log
  - name: describes a file, a folder, links and nothing
    stat: {path: "{{ dir }}/{{ item }}"}
    loop: [tree/a.log, binary, tree/sub, tree/link, dangling, missing, binary/below]
    fails: not a directory
    differs:
      failed: Ansible fails for a path below a file. muster says that it does not exist.
      results.6: As failed.
  - name: follows links
    stat: {path: "{{ dir }}/{{ item }}", follow: true, checksum_algorithm: sha256, get_mime: false, get_attributes: false}
    loop: [tree/link, dangling]
  - name: describes a file that it may not read
    stat: {path: "{{ dir }}/binary"}
    become: false
  - name: fails in a folder that it may not enter
    stat: {path: /root/anything}
    become: false
    fails: denied
  - name: slurps
    slurp: {src: "{{ dir }}/{{ item }}"}
    loop: [binary, tree, missing]
    fails: [{is a directory: /srv/case/tree}, {missing path: /srv/case/missing}]
  - name: finds by pattern
    find: {paths: "{{ dir }}/tree", patterns: "*.log,*.none", get_checksum: true}
  - name: finds by one condition or another
    find: "{{ {'paths': dir ~ '/tree', 'recurse': true} | combine(item) }}"
    loop:
      - {age: 1w}
      - {size: 2k}
      - {mode: "0600"}
      - {contains: "tw."}
      - {contains: 'e\nt', read_whole_file: true}
      - {file_type: link}
      - {file_type: directory, excludes: ["s[!x]b"]}
      - {patterns: '\.d', use_regex: true, hidden: true}
      - {patterns: "in.*"}
  - name: skips what is not a folder
    find: {paths: "{{ dir }}/missing"}
  - name: fetches under the name of the host
    fetch: {src: "{{ dir }}/binary", dest: fetched}
    thorough: true
  - name: fetches flat
    fetch: {src: "{{ dir }}/tree/link", dest: "{{ item }}", flat: true}
    loop: [flat/, flat/named, flat]
    fails: is a directory
  - name: shows what was fetched
    shell: find fetched flat -type f | sort | xargs cksum
    delegate_to: localhost
    become: false
  - name: fetches no missing file
    fetch: {src: "{{ dir }}/missing", dest: fetched, fail_on_missing: "{{ item }}"}
    loop: [true, false]
    fails: missing path
