differs:
  files./srv/case/latin.base64: {muster: Y2Fm6SD/CmtleT1uw6kKZmluDQo=, because: Ansible fails for a file that is not UTF-8.}
tasks:
  - shell: |
      cd {{ dir }}; printf 'a=1\n#b=2\na=3\nlast' > lines; printf 'caf\351 \377\nkey=old\r\nend\r\n' > latin
      printf 'one\ntwo\nthree' > block; cp block unended; printf 'x x\n[start]\nx x\n[stop]\nx\n' > text
      echo linked > real; ln -s real link; chown ubuntu real; chmod 600 real
  - name: replaces the last line that matches
    lineinfile: {path: "{{ dir }}/lines", regexp: "^a=", line: a=9}
    thorough: true
  - name: replaces the first, with a backup and a mode
    lineinfile: {dest: "{{ dir }}/lines", regexp: "^a=", line: a=0, firstmatch: true, backup: true, mode: "0600"}
  - name: appends after a last line with no newline
    lineinfile: {path: "{{ dir }}/lines", line: appended}
  - name: inserts where it is told to
    lineinfile: {path: "{{ dir }}/lines", line: "{{ item.line }}", insertafter: "{{ item.after | default(omit) }}", insertbefore: "{{ item.before | default(omit) }}"}
    loop:
      - {line: b=2, after: "^#b"}
      - {line: b=2, after: "^last"}
      - {line: top, before: BOF}
      - {line: above, before: "^a="}
      - {line: tail, before: no such line}
  - name: expands references
    lineinfile: {path: "{{ dir }}/lines", regexp: '^(?P<key>b)=(\d)$', line: '\g<key>=[\2]', backrefs: true}
    thorough: true
  - name: finds plain text
    lineinfile: {path: "{{ dir }}/lines", search_string: "[2]", line: 'b=\1'}
  - name: removes lines
    lineinfile: {path: "{{ dir }}/lines", regexp: "^a", state: absent}
    thorough: true
  - name: removes nothing from a file that is not there
    lineinfile: {path: "{{ dir }}/missing", line: x, state: absent}
  - name: fails for a file that is not there
    lineinfile: {path: "{{ dir }}/missing", line: x}
    fails: {missing path: /srv/case/missing}
  - name: fails for a directory
    lineinfile: {path: "{{ dir }}", line: x}
    fails: {is a directory: /srv/case}
  - name: creates a file and its folders
    lineinfile: {path: "{{ dir }}/new/file", line: x, create: true, owner: ubuntu}
    thorough: true
    differs:
      msg: In check mode, Ansible does not mention the attributes of a file that it has not made.
  - name: edits through a link
    lineinfile: {path: "{{ dir }}/link", line: more}
  - name: rejects a line that does not validate
    lineinfile: {path: "{{ dir }}/real", line: bad, validate: "cmp -s /dev/null %s"}
    fails: rejected by validate
  - name: keeps bytes that are not UTF-8
    lineinfile: {path: "{{ dir }}/latin", regexp: "^key=", line: key=né}
    fails: not UTF-8
    differs:
      failed: {muster: false, because: Ansible fails for a file that is not UTF-8.}
      changed: As failed.
      backup: As failed.
  - name: adds a block
    blockinfile: {path: "{{ dir }}/block", block: "x\ny"}
    thorough: true
  - name: replaces a block in place, with blank lines
    blockinfile: {path: "{{ dir }}/block", block: z, prepend_newline: true, append_newline: true, backup: true}
  - name: places blocks by their markers
    blockinfile: {path: "{{ dir }}/block", block: "{{ item.0 }}", marker: "; {mark} {{ item.0 }}", insertafter: "{{ item.1 or omit }}", insertbefore: "{{ item.2 or omit }}", append_newline: true}
    loop: [[a, ^one, ""], [b, "", ^three], [c, "", BOF], [d, '(?m)^two\n; BEG', ""]]
  - name: removes a block
    blockinfile: {path: "{{ dir }}/block", state: absent}
    thorough: true
  - name: removes no block from a file with no last newline
    blockinfile: {path: "{{ dir }}/unended", state: absent}
  - name: creates a file for a block
    blockinfile: {path: "{{ dir }}/made/block", block: x, create: true, mode: "0640"}
  - name: fails for a block in a file that is not there
    blockinfile: {path: "{{ dir }}/missing", block: x}
    fails: {missing path: /srv/case/missing}
  - name: removes no block from a file that is not there
    blockinfile: {path: "{{ dir }}/missing", state: absent}
    fails: {missing path: /srv/case/missing}
  - name: replaces between two patterns
    replace: {path: "{{ dir }}/text", regexp: "(x)", replace: '\1\1-', after: '\[start\]', before: '\[stop\]'}
  - name: replaces on every line
    replace: {path: "{{ dir }}/text", regexp: "^x ", replace: 'y\t'}
    thorough: true
  - name: replaces after and before a pattern
    replace: {path: "{{ dir }}/text", regexp: "x$", after: "{{ item.0 or omit }}", before: "{{ item.1 or omit }}"}
    loop: [[stop, ""], ["", '\n\[start']]
  - name: replaces nothing where the section is missing
    replace: {path: "{{ dir }}/text", regexp: x, after: nowhere}
    differs:
      msg: Ansible adds a pattern of its own making.
  - name: replaces among bytes that are not UTF-8
    replace: {path: "{{ dir }}/latin", regexp: end, replace: fin}
    fails: not UTF-8
    differs:
      failed: {muster: false, because: Ansible fails for a file that is not UTF-8.}
      changed: As failed.
      rc: As failed.
  - name: fails to replace in a file that is not there
    replace: {path: "{{ dir }}/missing", regexp: x}
    fails: {missing path: /srv/case/missing}
