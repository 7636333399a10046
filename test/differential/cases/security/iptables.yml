causes:
  no chain: chain .NOPE. in table|has no chain
  bad port: invalid port
  wrong target: can only be used with
tasks:
  - name: appends a rule
    iptables: {chain: INPUT, protocol: tcp, destination_port: 22, ctstate: NEW, syn: match, jump: ACCEPT, comment: "it's \"ours\" $(id)"}
    thorough: true
  - name: inserts a rule at the top, and one at a place
    iptables: {chain: INPUT, action: insert, rule_num: "{{ item.0 }}", in_interface: "{{ item.1 }}", jump: ACCEPT, wait: 5}
    loop: [[null, lo], [2, "!eth+"]]
  - name: takes every kind of match and target
    iptables: "{{ item }}"
    loop:
      - {chain: INPUT, protocol: "!udp", source: "!192.0.2.0/24", destination: 198.51.100.7, jump: DROP}
      - {chain: INPUT, protocol: tcp, match: tcp, source_port: "1024:", destination_port: "!25", jump: RETURN}
      - {chain: INPUT, match: state, ctstate: "ESTABLISHED,RELATED", jump: ACCEPT}
      - {chain: INPUT, match: [conntrack], ctstate: [INVALID], jump: DROP}
      - {chain: INPUT, protocol: tcp, destination_ports: [80, "8000:8010"], src_range: 192.0.2.1-192.0.2.9, dst_range: 198.51.100.1-198.51.100.9, comment: web, jump: ACCEPT}
      - {chain: INPUT, protocol: tcp, tcp_flags: {flags: ALL, flags_set: [ACK, RST]}, jump: DROP}
      - {chain: INPUT, protocol: icmp, icmp_type: echo-request, limit: 2/second, limit_burst: 20, jump: ACCEPT}
      - {chain: INPUT, protocol: ipv6-icmp, icmp_type: echo-request, ip_version: ipv6, jump: ACCEPT}
      - {chain: INPUT, jump: LOG, log_prefix: "in: ", log_level: 4}
      - {chain: OUTPUT, protocol: tcp, out_interface: eth0, uid_owner: "!root", gid_owner: ubuntu, reject_with: tcp-reset}
      - {chain: PREROUTING, table: nat, protocol: tcp, destination_port: 80, jump: REDIRECT, to_ports: 8080}
      - {chain: PREROUTING, table: nat, in_interface: eth1, jump: DNAT, to_destination: 192.0.2.5}
      - {chain: POSTROUTING, table: nat, out_interface: eth0, jump: SNAT, to_source: 192.0.2.6}
      - {chain: FORWARD, ip_version: both, in_interface: eth2, jump: DROP}
    thorough: true
  - name: logs without being told to jump
    iptables: {chain: FORWARD, log_prefix: passing}
    differs:
      rule: {muster: -j LOG --log-prefix passing, because: Ansible adds the target and does not show it.}
  - name: spells rules that not every kernel takes
    iptables: "{{ item }}"
    check_mode: true
    loop:
      - {chain: OUTPUT, table: mangle, jump: DSCP, set_dscp_mark: 8}
      - {chain: OUTPUT, table: mangle, jump: DSCP, set_dscp_mark_class: EF}
      - {chain: PREROUTING, table: mangle, jump: TEE, gateway: 192.0.2.1}
      - {chain: INPUT, match_set: "!friends", match_set_flags: "src,dst", jump: DROP}
  - name: makes a chain
    iptables: {chain: OURS, chain_management: true, numeric: true}
    thorough: true
  - name: goes to it
    iptables: {chain: FORWARD, goto: OURS}
  - name: sets a policy
    iptables: {chain: FORWARD, policy: DROP, ip_version: both}
    thorough: true
  - name: has those rules
    shell: iptables -S; iptables -t nat -S; ip6tables -S
  - name: removes a rule
    iptables: {chain: FORWARD, goto: OURS, state: absent}
    thorough: true
  - name: deletes a chain
    iptables: {chain: OURS, chain_management: true, state: absent}
    thorough: true
  - name: finds no rule in a chain that is not there
    iptables: {chain: OURS, jump: DROP, state: absent}
  - name: flushes a chain, and a table
    iptables: {flush: true, chain: "{{ item.0 }}", table: "{{ item.1 }}"}
    loop: [[INPUT, filter], [null, nat]]
  - name: has the rest
    shell: iptables -S; iptables -t nat -S
  - name: fails for a port that is none
    iptables: {chain: INPUT, protocol: tcp, destination_port: 99999, jump: DROP}
    fails: {bad port: 99999}
    differs: {cmd: muster runs a script.}
  - name: fails for the policy of a missing chain
    iptables: {chain: NOPE, policy: DROP}
    fails: {no chain: NOPE}
    differs: {cmd: muster runs a script., rc: muster words the failure., std*: muster words the failure.}
  - name: refuses parameters that do not fit together
    iptables: "{{ item }}"
    loop:
      - {jump: DROP}
      - {chain: INPUT, jump: TEE}
      - {chain: INPUT, flush: true, policy: DROP}
      - {chain: INPUT, jump: DROP, log_prefix: x}
    fails: [{missing parameter: chain}, {missing parameter: gateway}, {conflicting parameters: [flush, policy]}, {wrong target: LOG}]
