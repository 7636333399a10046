tasks:
  - copy:
      dest: "{{ dir }}/a.ini"
      content: |
        top=1
        [main]
        ; port = 1
        name=old
        name = older
        list = a
        list = b

        # about the next
        [peer]
        id = 1
        [peer]
        id = 2
        [gone]
        x = 1
  - name: creates a file
    ini_file: {path: "{{ dir }}/new/b.ini", section: s, option: k, value: 1, mode: "0600"}
    thorough: true
  - name: replaces all values of an option
    community.general.ini_file: {path: "{{ dir }}/a.ini", section: main, option: name, value: new, backup: true}
    thorough: true
  - name: reuses a comment
    ini_file: {path: "{{ dir }}/a.ini", section: main, option: port, value: 80, no_extra_spaces: true}
  - name: ignores spaces
    ini_file: {path: "{{ dir }}/a.ini", section: main, option: port, value: 80, ignore_spaces: true}
  - name: adds an option before the trailing comments
    ini_file: {path: "{{ dir }}/a.ini", section: main, option: flag, allow_no_value: true}
    thorough: true
  - name: adds a value beside others
    ini_file: {path: "{{ dir }}/a.ini", section: main, option: list, value: c, exclusive: false}
  - name: sets several values
    ini_file: {path: "{{ dir }}/a.ini", section: main, option: list, values: [b, d, e, f]}
  - name: removes one value
    ini_file: {path: "{{ dir }}/a.ini", section: main, option: list, value: e, exclusive: false, state: absent}
  - name: sets options outside any section
    ini_file: {path: "{{ dir }}/a.ini", option: "{{ item }}", value: ""}
    loop: [top, second]
  - name: picks a section by its values
    ini_file: {path: "{{ dir }}/a.ini", section: peer, section_has_values: [{option: id, value: "{{ item }}"}], option: up, value: "yes"}
    loop: [2, 3]
  - name: removes an option
    ini_file: {path: "{{ dir }}/a.ini", section: main, option: name, state: absent}
  - name: removes a section
    ini_file: {path: "{{ dir }}/a.ini", section: gone, state: absent}
    thorough: true
  - name: adds an empty section
    ini_file: {path: "{{ dir }}/a.ini", section: empty, allow_no_value: true}
  - name: fails without a value
    ini_file: {path: "{{ dir }}/a.ini", section: main, option: k}
    fails: {missing parameter: value}
  - name: fails where it may not create
    ini_file: {path: "{{ dir }}/missing", section: s, option: k, value: v, create: false}
    fails: {missing path: /srv/case/missing}
