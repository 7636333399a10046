watch: [/etc/fstab]
tasks:
  - shell: echo '# disks' > /etc/fstab; truncate -s 8M /tmp/disk
  - name: makes a file system
    filesystem: {dev: /tmp/disk, fstype: ext4, opts: -L data}
    thorough: true
  - name: does not replace another file system unasked
    filesystem: {dev: /tmp/disk, fstype: ext2}
    fails: {already there: [/tmp/disk, ext4]}
    differs:
      rc: No command failed.
      err: No command failed.
  - command: truncate -s 16M /tmp/disk
  - name: grows it
    filesystem: {dev: /tmp/disk, fstype: ext4, resizefs: true}
    thorough: true
    differs:
      msg: muster tells what it does under --diff.
  - name: replaces it by force
    filesystem: {dev: /tmp/disk, fstype: ext2, force: true}
  - name: has made that
    command: blkid -p -o value -s TYPE /tmp/disk
  - name: wipes it
    filesystem: {dev: /tmp/disk, state: absent}
    thorough: true
  - name: fails for a device that is not there
    filesystem: {dev: /dev/coffee, fstype: ext4}
    fails: {missing path: /dev/coffee}

  - name: mounts
    mount: {path: "{{ dir }}/a b/cache", src: tmpfs, fstype: tmpfs, opts: size=1m, state: mounted}
    thorough: true
  - name: mounts again with new options
    mount: {path: "{{ dir }}/a b/cache", src: tmpfs, fstype: tmpfs, opts: size=2m, state: mounted}
  - name: has that size
    command: findmnt -rno SIZE "{{ dir }}/a b/cache"
  - name: unmounts
    mount: {path: "{{ dir }}/a b/cache", state: unmounted}
    thorough: true
  - name: only writes the table
    mount: {path: /data, src: LABEL=data, fstype: ext4, passno: 2, boot: false, state: present}
    thorough: true
  - mount: {path: "{{ dir }}/brief", src: tmpfs, fstype: tmpfs, state: mounted}
  - name: unmounts and forgets
    mount: {path: "{{ dir }}/brief", state: absent}
    thorough: true
  - name: takes back an entry that cannot be mounted
    mount: {path: "{{ dir }}/never", src: /dev/coffee, fstype: ext4, state: mounted}
    fails: {missing path: /dev/coffee}
  - name: wants a source
    mount: {path: /data, state: present}
    fails: {missing parameter: [src, fstype]}
