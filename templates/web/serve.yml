# Serves `folder` at `port` with Python, which every image has. It stands in for a program of your own.
- vars:
    server: flock -n /run/server.lock python3 -m http.server {{ port }} --directory {{ folder }} >>/var/log/server.log 2>&1
  block:
    - name: Start the server at every boot
      copy: {dest: /etc/cron.d/server, content: "@reboot root {{ server }}\n", mode: "0644"}

    - name: Start it now, unless it runs
      shell: if flock -n /run/server.lock true; then setsid -f {{ server }} </dev/null; echo started; fi
      register: start
      changed_when: start.stdout == 'started'

    - name: Wait until it answers
      wait_for: {port: "{{ port }}", timeout: 30}
