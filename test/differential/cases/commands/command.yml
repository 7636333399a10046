tasks:
  - shell: cd {{ dir }}; mkdir sub; touch sub/made.log; echo 'echo no' > plain
  - name: keeps operators as text
    command: echo "one  arg" | wc > out
    thorough: true
  - name: expands variables and the home folder
    command: echo $GREETING ${GREETING}s $NOT_SET ~/x a~ -$GREETING
    environment: {GREETING: hello there}
  - name: leaves variables alone when told to
    command: {argv: [echo, $HOME, "~", 5], expand_argument_vars: false}
  - name: feeds stdin, and can keep the ends
    command: {cmd: cat, stdin: "a\n", strip_empty_ends: false}
  - name: adds no newline to stdin when told not to
    command: {cmd: wc -c, stdin: abc, stdin_add_newline: false}
  - name: runs once where it creates a file
    command: touch first creates=first chdir={{ dir }}
    thorough: true
  - name: takes a pattern for creates
    command: "false creates={{ dir }}/s[a-z]b/*.log"
  - name: runs only while there is something to remove
    command: rm {{ dir }}/first removes={{ dir }}/first
    thorough: true
  - name: fails with the status of the program
    command: sh -c 'echo out; echo err >&2; exit 255'
    fails: exit status
  - name: fails for a program that is not there
    command: no-such-program a
    fails: cannot start
  - name: runs no shell builtin
    command: cd /tmp
    fails: cannot start
  - name: fails for a file that may not be run
    command: "{{ dir }}/plain"
    fails: cannot start
  - name: fails for a folder that is not there
    command: pwd chdir={{ dir }}/nowhere
    fails: missing path
  - name: refuses both cmd and argv
    command: {cmd: "true", argv: ["true"]}
    fails: {conflicting parameters: [cmd, argv]}
  - name: runs shell code
    shell: |
      printf 'a\r\n\nb\n\n' | cat
      echo "$0" >&2
    thorough: true
  - name: runs another shell
    shell: '[[ -n $BASH_VERSION ]] && pwd'
    args: {executable: /bin/bash, chdir: "{{ dir }}/sub"}
  - name: reports a failure of shell code
    shell: no-such-program
    fails: exit status
  - name: runs as another user
    shell: id -un
    become_user: ubuntu
  - name: runs raw code
    raw: printf raw; exit 5
    fails: exit status
    differs:
      stderr: Ansible adds what the ssh program says about its terminal.
      stderr_lines: As stderr.
  - name: skips raw code in check mode
    raw: touch {{ dir }}/raw
    check_mode: true
  - name: answers a ping
    ping: {data: hello}
  - name: pauses
    pause: {seconds: 1, prompt: hold on}
  - name: does not wait for an answer without a terminal
    pause: {prompt: Go on, echo: false}
