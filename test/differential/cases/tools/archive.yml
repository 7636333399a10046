volatile: [size]
causes:
  no sources: no source paths
  inside the source: contained in
differs:
  archived: muster sorts it, and has a zip's folders in it.
  expanded_paths: muster sorts it.
tasks:
  - shell: |
      mkdir -p /srv/out {{ dir }}/tree/sub {{ dir }}/tree/empty; cd {{ dir }}
      for name in tree/one.txt tree/two.log "tree/sub/it's [a] b" tree/sub/é.log tree/.hidden tree/-dash single; do echo "$name" > "$name"; done
      ln -s one.txt tree/link; cp -a tree spent; cp single spent.txt
  - name: packs a folder
    archive: {path: "{{ dir }}/tree", dest: /srv/out/tree.tgz, mode: "0640", group: admin}
    thorough: true
  - name: packs a folder's contents, but for some
    archive: {path: "{{ dir }}/tree/", dest: /srv/out/contents.tar, format: tar, exclusion_patterns: ["*.log", empty]}
  - name: packs what a pattern matches
    archive: {path: "{{ dir }}/tree/*", dest: /srv/out/matches.tbz2, format: bz2, exclude_path: ["{{ dir }}/tree/*.log"]}
  - name: packs a list, of which one is missing
    archive: {path: ["{{ dir }}/tree/sub", "{{ dir }}/single", "{{ dir }}/none"], dest: /srv/out/list.txz, format: xz}
  - name: packs a zip
    archive: {path: "{{ dir }}/tree", dest: /srv/out/zipped, format: zip, exclusion_patterns: "*/two.log"}
  - name: finds the zip as it should be
    archive: {path: "{{ dir }}/tree", dest: /srv/out/zipped, format: zip, exclusion_patterns: "*/two.log"}
  - name: packs one file by force
    archive: {path: "{{ dir }}/single", dest: /srv/out/single.tgz, force_archive: true}
  - name: compresses one file
    archive: {path: "{{ dir }}/single", dest: /srv/out/single.gz}
  - name: finds it compressed
    archive: {path: "{{ dir }}/single", dest: /srv/out/single.gz}
  - shell: echo changed | tee {{ dir }}/single {{ dir }}/tree/one.txt
  - name: packs again after a change
    archive: {path: "{{ dir }}/{{ item.0 }}", dest: "/srv/out/{{ item.1 }}", format: "{{ item.2 }}"}
    loop: [[tree, tree.tgz, gz], [tree/one.txt, zipped, zip], [single, single.gz, gz]]
    differs:
      results.0.archived: muster sorts it.
  - name: packs and removes a folder
    archive: {path: "{{ dir }}/spent", dest: /srv/out/spent.tgz, remove: true}
  - name: keeps that archive when the folder is gone
    archive: {path: "{{ dir }}/spent", dest: /srv/out/spent.tgz, remove: true}
  - name: compresses a file in its place
    archive: {path: "{{ dir }}/spent.txt", format: xz, remove: true}
  - name: keeps it when the file is gone
    archive: {path: "{{ dir }}/spent.txt", format: xz, remove: true}
  - name: makes nothing of a missing file
    archive: {path: "{{ dir }}/none"}
  - name: has made archives that unpack alike
    shell: |
      cd {{ dir }}; xz -d spent.txt.xz; zcat /srv/out/single.gz; unzip -q /srv/out/zipped -d zipped; ls -A /srv/out
      for file in /srv/out/*.t*; do mkdir ${file##*/}; tar -xf $file -C ${file##*/}; done
  - name: fails for a folder without dest
    archive: {path: "{{ dir }}/tree"}
    fails: {missing parameter: dest}
    differs:
      dest: Ansible gives the text None.
      path: &folder Ansible describes the folder.
      uid: *folder
      gid: *folder
      owner: *folder
      group: *folder
      mode: *folder
      size: *folder
      state: *folder
  - name: fails for a pattern that matches nothing
    archive: {path: "{{ dir }}/none*", dest: /srv/out/none.tgz}
    fails: no sources
    differs:
      path: &paths Ansible echoes the paths.
      expanded_exclude_paths: *paths
  - name: removes no folder that holds the archive
    archive: {path: "{{ dir }}/tree", dest: "{{ dir }}/tree/self.tgz", remove: true}
    fails: inside the source
    differs: {path: *folder, uid: *folder, gid: *folder, owner: *folder, group: *folder, mode: *folder, size: *folder, state: *folder}
