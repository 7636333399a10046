watch: [/etc/rc2.d]
tasks:
  - copy:
      dest: /etc/init.d/kettle
      mode: "0755"
      content: |
        #!/bin/sh
        ### BEGIN INIT INFO
        # Provides: kettle
        # Required-Start:
        # Required-Stop:
        # Default-Start: 2 3 4 5
        # Default-Stop: 0 1 6
        ### END INIT INFO
        case $1 in
          start | restart) touch /run/kettle ;;
          stop) rm -f /run/kettle ;;
          reload) echo "$*" > {{ dir }}/reloaded ;;
          status) [ -e /run/kettle ] || exit 3 ;;
        esac
  - name: starts and enables
    service: {name: kettle, state: started, enabled: true}
    thorough: true
    differs:
      msg: Ansible has one only in check mode.
  - name: reloads, with arguments
    service: {name: kettle, state: reloaded, args: gently}
  - name: restarts
    service: {name: kettle, state: restarted}
  - name: stops and disables
    service: {name: kettle, state: stopped, enabled: false}
    thorough: true
    differs:
      msg: Ansible has one only in check mode.
  - name: fails for a service that is not there
    service: {name: coffee, state: started}
    fails: {unknown service: coffee}
