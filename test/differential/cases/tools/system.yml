watch: [/etc/locale.gen, /etc/rc2.d, /etc/rc3.d]
volatile: [block_available, block_used, inode_available, inode_used, size_available, block_total, inode_total, size_total]
causes:
  unknown locale: not available on
  script failed: failed to reload service
  empty source: contains an empty string
tasks:
  - name: generates a locale, beside one that is there
    locale_gen: {name: [de_CH, C.UTF-8]}
  - name: finds it generated
    locale_gen: name=de_CH state=present
  - name: takes another spelling of the character set
    locale_gen: {name: de_CH.iso88591}
  - name: leaves the same locales
    command: locale -a
  - lineinfile: {path: /etc/locale.gen, regexp: ^C.UTF-8, line: "# C.UTF-8 UTF-8"}
  - name: removes a locale
    locale_gen: {name: de_CH, state: absent}
  - name: finds it removed
    locale_gen: {name: de_CH, state: absent}
  - name: fails for an unknown locale
    locale_gen: {name: xx_YY}
    fails: {unknown locale: xx_YY}
    differs:
      name: &echo Ansible echoes its variables.
      mechanism: *echo
      ubuntu_mode: *echo
      output: *echo
      vars: *echo

  - copy:
      dest: /etc/init.d/urn
      mode: "0755"
      content: |
        #!/bin/sh
        ### BEGIN INIT INFO
        # Provides: urn
        # Required-Start:
        # Required-Stop:
        # Default-Start: 2 3 4 5
        # Default-Stop: 0 1 6
        ### END INIT INFO
        [ "$1" = status ] || echo "$*" >> {{ dir }}/calls
        case $* in
          *dry) echo no water >&2; exit 1 ;;
          start*) touch /run/urn; echo heating ;;
          stop*) rm -f /run/urn ;;
          status) [ -e /run/urn ] || exit 3 ;;
        esac
  - name: starts and enables a service
    sysvinit: {name: urn, state: started, enabled: true}
    thorough: true
    differs:
      status.enabled.stderr: muster also runs `update-rc.d enable`, which tells systemd.
  - name: restarts it, with arguments
    sysvinit: {service: urn, state: restarted, args: very gently, sleep: 0}
  - name: reloads it
    sysvinit: {name: urn, state: reloaded}
  - name: disables it in some runlevels
    sysvinit: {name: urn, enabled: false, runlevels: [3, 4]}
    thorough: true
  - name: stops it
    sysvinit: {name: urn, state: stopped}
    thorough: true
  - name: goes by a pattern
    sysvinit: {name: urn, state: started, pattern: sshd}
  - name: starts it in a session of its own
    sysvinit: {name: urn, state: started, pattern: no-such-process, daemonize: true}
  - name: fails with its script
    sysvinit: {name: urn, state: reloaded, args: dry}
    fails: {script failed: urn}
  - name: fails for a script that is not there
    sysvinit: {name: coffee, state: started}
    fails: {unknown service: coffee}

  - copy:
      dest: /etc/fstab
      content: |
        # A comment
        UUID=1234 /with\040space ext4 defaults 0 2
          tmpfs	/srv  tmpfs ro
        LABEL=one none swap sw 0 0
        LABEL=two none swap sw 0 0
  - name: reads fstab
    mount_facts: {sources: static, include_aggregate_mounts: true}
  - name: reads each table once, and keeps to patterns
    mount_facts: {devices: ["dev[p]ts", LABEL=t*], include_aggregate_mounts: true, timeout: 20}
  - name: asks the mount program
    mount_facts: {sources: [/nowhere, mount], fstypes: devpts}
  - name: fails for an empty source
    mount_facts: {sources: [""]}
    fails: empty source
