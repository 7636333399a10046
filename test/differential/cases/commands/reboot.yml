host: {systemd: true}
tasks:
  - name: only says so in check mode
    reboot:
    check_mode: true
  - name: fails if the command does
    reboot: {reboot_command: /bin/false}
  - command: touch /run/before-the-reboot
  # A container shares the kernel's boot id, so the start of its first process stands in for it.
  - name: reboots
    reboot: {boot_time_command: "cut -d ' ' -f 22 /proc/1/stat", reboot_timeout: 100}
  - name: comes back as a new boot
    command: test ! -e /run/before-the-reboot
