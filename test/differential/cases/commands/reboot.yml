host: {systemd: true}
tasks:
  # A test host has no logind to schedule a shutdown, so this one notes its arguments and asks systemd directly.
  - copy:
      dest: /opt/shutdown
      mode: "0755"
      content: |
        #!/bin/sh
        echo "$1 $3" > {{ dir }}/asked
        systemd-run --on-active=1 --timer-property=AccuracySec=1ms systemctl reboot --force
  - command: touch /run/before-the-reboot
  - name: only says so in check mode
    reboot:
    check_mode: true
  - name: fails if the command does
    reboot: {reboot_command: /bin/false}
    fails: reboot refused
  # It also shares the kernel's boot id, so the start of its first process stands in for that.
  - name: reboots
    reboot: {boot_time_command: "cut -d ' ' -f 22 /proc/1/stat", search_paths: [/opt], msg: back soon, reboot_timeout: 100}
  - command: test ! -e /run/before-the-reboot
