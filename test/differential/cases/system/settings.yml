host:
  # To set a time zone on Debian 13, Ansible needs hwclock and GNU's date. It also writes a file that is gone there.
  setUp: |
    [ -d /usr/lib/gnu ] || exit 0
    ln -s /bin/true /usr/sbin/hwclock
    ln -sf /usr/lib/gnu/date /usr/bin/date
    echo Etc/UTC > /etc/timezone
watch: [/etc/timezone, /etc/localtime, /etc/alternatives/brew, /etc/alternatives/brew-help]
differs:
  msg: timezone and alternatives tell what they do under --diff.
tasks:
  - shell: printf '# tuning\nnet.ipv4.ip_forward = 0\n' > {{ dir }}/sysctl.conf
  - name: sets a kernel parameter
    sysctl: {name: net.ipv4.ip_forward, value: 1, sysctl_file: "{{ dir }}/sysctl.conf"}
    thorough: true
  - name: sets one of several words at once
    sysctl: {name: net.ipv4.ip_local_port_range, value: 2000 60000, sysctl_set: true, reload: false, sysctl_file: "{{ dir }}/sysctl.conf"}
    thorough: true
  - name: has them in the kernel
    command: sysctl net.ipv4.ip_forward net.ipv4.ip_local_port_range
  - name: removes a kernel parameter
    sysctl: {name: net.ipv4.ip_forward, state: absent, sysctl_file: "{{ dir }}/sysctl.conf"}
    thorough: true
  - name: fails for an unknown parameter
    sysctl: {name: net.tea, value: 1, sysctl_file: /tmp/sysctl.conf}
    fails: {unknown kernel parameter: tea}

  - name: sets the time zone
    timezone: {name: Asia/Tokyo}
    thorough: true
  - name: fails for an unknown zone
    timezone: {name: Asia/Atlantis}
    fails: {unknown time zone: Asia/Atlantis}

  - name: adds and selects an alternative
    alternatives: {name: brew, link: /usr/local/bin/brew, path: /usr/bin/true, priority: 10}
    thorough: true
  - name: adds one without selecting it
    alternatives:
      name: brew
      path: /usr/bin/false
      state: present
      subcommands: [{name: brew-help, link: /usr/local/bin/brew-help, path: /usr/bin/yes}]
    thorough: true
  - name: goes back to priorities
    alternatives: {name: brew, path: /usr/bin/false, state: auto}
    thorough: true
  - name: removes an alternative
    alternatives: {name: brew, path: /usr/bin/true, state: absent}
    thorough: true
  - name: fails for a program that is not there
    alternatives: {name: brew, path: /usr/bin/coffee}
    fails: {missing path: /usr/bin/coffee}
