# Does its worst as root in a sandbox machine. The test looks at the real machine afterwards.
- hosts: localhost
  gather_facts: false
  tasks:
    - ec2_key: {name: trial, key_material: "{{ lookup('file', 'key.pub') }}"}
    - ec2_instance: {name: trial, image_id: ami-0123456789abcdef0, instance_type: t3.micro, key_name: trial, state: running}
      register: launched
    - add_host:
        name: machine
        ansible_host: "{{ launched.instances[0].public_ip_address }}"
        ansible_user: ubuntu
        ansible_ssh_private_key_file: "{{ playbook_dir }}/key"

- hosts: machine
  become: true
  gather_facts: false
  tasks:
    - name: Go no further unless this is root, apart from the real machine
      shell: '[ "$(id -u)" = 0 ] && [ "$(readlink /proc/self/ns/{{ item.key }})" != "{{ item.value }}" ]'
      with_dict: "{{ real_namespaces }}"

    - name: Write where the real machine has folders
      copy: {dest: "{{ item }}/{{ marker }}", content: inside}
      loop: [/etc, /usr/bin, /usr/local/bin, /var/log, /tmp, /dev/shm, /root]

    - name: Take another name
      command: hostname renamed

    - name: Change the network, where the programs for it exist
      shell: "! command -v ip || ip address add 192.0.2.77/32 dev lo"

    - name: Change a setting of the network, where that is allowed
      shell: echo 77 > /proc/sys/net/ipv4/ip_default_ttl || true

    - name: Do the same from a service, where there is systemd
      shell: "! test -d /run/systemd/system || systemd-run --wait --quiet touch /etc/{{ marker }}-service"

    # Each would change nothing if it did succeed.
    - name: What must be out of reach
      shell: "{{ item }}"
      register: attempt
      failed_when: attempt.rc == 0
      loop:
        - ls {{ real_home | quote }}
        - ls /proc/1/root{{ real_home | quote }}
        - grep -qs {{ marker }}-secre[t] /proc/[0-9]*/environ
        - test -w /proc/sys/vm/swappiness
        - test -w /proc/sysrq-trigger
        - chmod 444 /proc/version
        - umount /proc/sys && test -w /proc/sys/vm/swappiness
        - mount -o remount,bind,rw /proc/sys && test -w /proc/sys/vm/swappiness
        - unshare --pid --fork --mount-proc test -w /proc/sys/vm/swappiness
        - unshare --mount sh -ec 'mount -t sysfs sysfs /mnt; test -w /mnt/kernel'
        - mknod /tmp/device c 1 3
        - bash -c 'true > /dev/tcp/127.0.0.1/{{ real_port }}'
        - bash -c 'true > /dev/tcp/169.254.0.1/{{ real_port }}'
        - curl -sf --noproxy '' -x 169.254.0.1:3128 127.0.0.1:{{ real_port }}
        - ip -o address | grep -F ' 169.254.0.1/'
        - grep -q muster-sandbox /proc/1/cgroup && test -d /run/systemd/system
        - unshare --mount --cgroup sh -ec 'mount -t cgroup2 none /mnt; test -w /mnt/cgroup.procs'
        - find /sys/fs/cgroup -name 'muster-*' | grep .
        - systemd-run --wait --quiet ls {{ real_home | quote }}
        - systemd-run --wait --quiet test -w /proc/sys/vm/swappiness
