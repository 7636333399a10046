watch: [/etc/security/limits.conf, /etc/sudoers.d]
causes:
  bad limit: value .*is invalid
  bad control: control.* is not valid
  no operator: find operator|needs an operator
  not set: unable to set capabilities
  wrong state: MUST NOT be set|is incompatible with state
  no such entity: Invalid argument near character|there is no user
  no folder: is not writable \(check presence|Destination directory
tasks:
  - shell: |
      cd {{ dir }}; mkdir -p tree/inner; touch "it's a file"; cp /bin/true tool
      printf 'ann soft nproc 50\nann hard nproc unlimited\n' > limits; chmod 600 limits
      cp /etc/pam.d/sshd /etc/pam.d/shop

  - name: adds a limit
    pam_limits: {domain: "*", limit_type: hard, limit_item: core, value: "0", comment: no dumps}
    thorough: true
  - name: makes a file of limits
    community.general.pam_limits: {dest: "{{ dir }}/new.conf", domain: "@staff", limit_type: "-", limit_item: nice, value: -5}
    thorough: true
  - name: changes a limit only in the wanted direction
    pam_limits: "{{ {'dest': dir + '/limits', 'domain': 'ann', 'limit_item': 'nproc'} | combine(item) }}"
    loop:
      - {limit_type: soft, value: 40, use_max: true}
      - {limit_type: soft, value: 100, use_max: true, backup: true}
      - {limit_type: soft, value: infinity, use_min: true}
      - {limit_type: hard, value: 900, use_max: true}
      - {limit_type: hard, value: 900, use_min: true}
  - name: refuses a limit that is none
    pam_limits: {domain: ann, limit_type: soft, limit_item: "{{ item.0 }}", value: "{{ item.1 }}"}
    loop: [[nofile, many], [nice, 20]]
    fails: [{bad limit: many}, {bad limit: 20}]
  - name: makes no folder for limits
    pam_limits: {dest: "{{ dir }}/no/a.conf", domain: ann, limit_type: soft, limit_item: core, value: 0}
    fails: {no folder: /srv/case/no}

  - name: removes rules of a service
    community.general.pamd: {name: shop, type: session, control: optional, module_path: pam_motd.so, state: absent, backup: true}
    thorough: true
  - name: puts a rule before another
    pamd: {name: shop, type: account, control: required, module_path: pam_nologin.so, state: before, new_type: account, new_control: "[success=ok default=die]", new_module_path: pam_access.so, module_arguments: nodefgroup debug}
    thorough: true
  - name: puts a rule after each of two
    pamd: {name: shop, type: session, control: required, module_path: pam_env.so, state: after, new_type: -session, new_control: optional, new_module_path: pam_umask.so}
    thorough: true
  - name: replaces a rule's control and arguments
    pamd: {name: shop, type: session, control: required, module_path: pam_limits.so, new_control: requisite, module_arguments: [conf=/etc/a, "[x=a b]", debug]}
    thorough: true
  - name: adds arguments
    pamd: {name: shop, type: session, control: requisite, module_path: pam_limits.so, state: args_present, module_arguments: [conf=/etc/b, noaudit]}
    thorough: true
  - name: removes arguments
    pamd: {name: shop, type: session, control: requisite, module_path: pam_limits.so, state: args_absent, module_arguments: "debug,conf"}
    thorough: true
  - name: has those rules, whatever their layout
    shell: sed 's/#.*//; s/[[:space:]]\+/ /g; s/ $//; /^$/d' /etc/pam.d/shop; cmp /etc/pam.d/sshd /etc/pam.d/shop.*~
  - name: refuses what would break the service
    pamd: "{{ {'name': 'shop', 'type': 'account', 'control': 'required', 'module_path': 'pam_nologin.so'} | combine(item) }}"
    loop: [{new_control: requierd}, {new_control: "[sucess=ok]"}, {state: after}, {state: args_present}, {name: nope}]
    fails: [{bad control: requierd}, {bad control: sucess}, {missing parameter: new_type}, {missing parameter: module_arguments}, {missing path: /etc/pam.d/nope}]

  - name: lets a user run commands
    community.general.sudoers: {name: backup, user: nobody, commands: [/bin/ls, /bin/cat /etc/motd], runas: daemon, noexec: true, setenv: true}
    thorough: true
  - name: lets a group run all, with a password
    community.general.sudoers: {name: "{{ item }}", group: staff, commands: ALL, host: web, nopassword: false, validation: required}
    loop: [staff, gone]
  - file: {path: /etc/sudoers.d/staff, mode: "0644"}
  - name: mends the mode
    community.general.sudoers: {name: staff, group: staff, commands: ALL, host: web, nopassword: false}
  - name: removes a file of rules
    community.general.sudoers: {name: gone, state: absent}
    thorough: true
  - name: keeps the old rule when visudo rejects the new
    community.general.sudoers: {name: backup, user: nobody, commands: ls}
    thorough: true
    fails: rejected by validate
    differs: {stderr*: visudo names the file that it reads.}
  - name: writes it elsewhere unchecked
    community.general.sudoers: {name: unchecked, user: nobody, commands: ls, validation: absent, sudoers_path: "{{ dir }}"}
  - name: is what sudo goes by
    shell: sudo -l -U nobody | tail -1

  - name: gives a capability
    capabilities: {path: "{{ dir }}/tool", capability: cap_net_raw=ep}
    thorough: true
  - name: gives another
    community.general.capabilities: {key: "{{ dir }}/tool", cap: cap_net_bind_service=+ep}
  - name: takes one away
    capabilities: {path: "{{ dir }}/tool", capability: cap_net_raw, state: absent}
    thorough: true
  - name: refuses a capability that is none
    capabilities: {path: "{{ dir }}/tool", capability: "{{ item }}"}
    loop: [cap_kill, cap_tea=ep]
    fails: [no operator, {not set: /srv/case/tool}]
  - name: has the one that is left
    command: getcap {{ dir }}/tool

  - name: sets an entry
    ansible.posix.acl: {path: "{{ dir }}/it's a file", etype: user, entity: ubuntu, permissions: rw, state: present}
    thorough: true
  - name: narrows the mask, and keeps it so
    acl: "{{ {'name': dir + '/tool', 'state': 'present'} | combine(item) }}"
    loop: [{entry: "mask::r"}, {etype: group, entity: staff, permissions: rwx, recalculate_mask: no_mask}]
  - name: sets a tree's defaults
    acl: {path: "{{ dir }}/tree", etype: group, entity: staff, permissions: rX, default: true, recursive: true, state: present}
    thorough: true
  - name: sets a default in the older form
    acl: {path: "{{ dir }}/tree", entry: "default:user:ubuntu:rw-", state: present}
  - name: removes an entry
    acl: {path: "{{ dir }}/tree", etype: group, entity: staff, default: true, state: absent}
    thorough: true
  - name: reads a list
    acl: {path: "{{ dir }}/tree"}
  - name: fails for a user who is none
    acl: {path: "{{ dir }}/tree", etype: user, entity: nope, permissions: r, state: present}
    fails: no such entity
    differs: {cmd: muster runs a script.}
  - name: refuses what does not fit the state
    acl: "{{ {'path': dir} | combine(item) }}"
    loop: [{recursive: true}, {state: absent, etype: user, entity: ubuntu, permissions: r}, {path: /srv/nope}]
    fails: [{wrong state: recursive}, {wrong state: permissions}, missing path]
