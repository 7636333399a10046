# On files, since a block device would be the real machine's.
causes:
  no device: no such file|error while getting device information
differs:
  script: muster runs parted once, and so sets the unit once.
tasks:
  - shell: truncate -s 64M /srv/gpt /srv/dos
  - name: reads a blank disk
    parted: {device: /srv/gpt}
  - name: makes a table and a partition
    parted: {device: /srv/gpt, state: present, label: gpt, number: 1, name: "data one", part_end: 16MiB, flags: [lvm]}
    thorough: true
  - name: adds one that fills the disk
    parted: {device: /srv/gpt, state: present, label: gpt, number: 2, name: rest, part_start: 50%, fs_type: ext4, unit: MiB}
    thorough: true
  - name: grows one
    parted: {device: /srv/gpt, state: present, label: gpt, number: 1, name: "data one", part_end: 24MiB, resize: true}
  - name: changes flags and a name
    parted: {device: /srv/gpt, state: present, label: gpt, number: 1, name: first, flags: [raid]}
  - name: reads sectors
    parted: {device: /srv/gpt, unit: s}
  - name: removes one
    parted: {device: /srv/gpt, state: absent, number: 2}
    thorough: true
  - name: makes an msdos table by default
    parted: {device: /srv/dos, state: present, number: 1, flags: [boot]}
    thorough: true
  - name: fails for a missing disk
    parted: {device: /srv/none}
    fails: no device
    differs: {err: The message has it., out: The message has it.}
