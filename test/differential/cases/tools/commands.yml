causes:
  recipe failed: Error 3
  out of answers: no remaining responses
  too slow: exceeded timeout
  no program: command was not found
tasks:
  - copy: {src: "{{ item }}", dest: "{{ dir }}/", mode: "0755"}
    loop: [Makefile, ask.sh]
  - name: builds a target
    make: {chdir: "{{ dir }}", target: out, params: {WORDS: "it's two", FLAG: true, EMPTY: "", all: null}, jobs: 2}
    thorough: true
  - name: builds several, with another program and file
    make: {chdir: /, targets: [talk], make: /usr/bin/make, file: "{{ dir }}/Makefile"}
  - name: foresees a build in a folder that is yet to come
    make: {chdir: /nowhere}
    check_mode: true
    differs:
      stderr*: Ansible runs make in another folder, and gives its complaint.
  - name: fails with the recipe
    make: {chdir: "{{ dir }}", target: broken}
    fails: recipe failed
  - name: fails for both kinds of target
    make: {chdir: "{{ dir }}", target: out, targets: [out]}
    fails: conflicting parameters

  - name: answers prompts
    expect:
      command: ./ask.sh Name? Age? NAME? 'Next one?' 'Next one?'
      chdir: "{{ dir }}"
      responses: {"(?i)name\\?": "Zoë 'Z' $HOME \\ *", "Age\\?": 5, "Next.*\\?": [first, "second\n"]}
  - name: echoes, and fails with the command
    expect: {command: ./ask.sh Sure?, chdir: "{{ dir }}", responses: {"Sure\\? ": "no"}, echo: true, timeout: null}
    fails: exit status
  - name: gives a terminal, and expands nothing
    expect: {command: "sh -c 'stty size; echo \"$0 $SHELL\"' $HOME", responses: {}}
  - name: skips in check mode
    expect: {command: ls, responses: {}}
    check_mode: true
  - name: heeds creates
    expect: {command: ls, responses: {}, chdir: "{{ dir }}", creates: answers}
  - name: heeds removes
    expect: {command: ls, responses: {}, removes: /nowhere}
  - name: fails when the answers run out
    expect: {command: ./ask.sh A? A?, chdir: "{{ dir }}", responses: {"A\\?": [one]}}
    fails: out of answers
  - name: fails at a prompt that it does not know
    expect: {command: ./ask.sh Other?, chdir: "{{ dir }}", responses: {Name: x}, timeout: 3}
    fails: too slow
  - name: has ended those commands
    shell: pgrep -c ask.sh || true
  - name: fails for a missing program
    expect: {command: coffee, responses: {}}
    fails: {no program: coffee}
