differs:
  stderr: Ansible adds what the ssh program says about its terminal.
  stderr_lines: As stderr.
tasks:
  - name: runs a script with arguments that the shell reads
    script: report.sh 'a b' $((1 + 1))
    args: {chdir: "{{ dir }}", creates: "{{ dir }}/ran"}
    environment: {GREETING: hello}
    thorough: true
  - name: gives it to an interpreter, and reports its status
    script: {cmd: report.sh, executable: env STATUS=3 bash, chdir: /tmp}
    fails: exit status
  - name: skips in check mode
    script: report.sh
    check_mode: true
  - name: skips where there is nothing to remove
    script: report.sh removes=/nowhere
  - name: fails for a missing script
    script: missing.sh
    fails: {missing path: missing.sh}
