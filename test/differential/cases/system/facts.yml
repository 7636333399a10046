host:
  hostname: web
  python: true
  setUp: |
    ip link add wire0 address 02:00:00:00:00:01 type veth peer name wire-1 address 02:00:00:00:00:02
    for device in wire0 wire-1; do ip link set $device addrgenmode none up; done
    ip address add 10.1.2.3/20 brd + dev wire0
    ip route add default via 10.1.0.1
    printf '127.0.0.1 localhost\n10.1.2.3 web.shop.test web\n' > /etc/hosts
    rm -f /etc/resolv.conf; printf 'nameserver 127.0.0.1\nsearch shop.test test\noptions ndots:2 edns0\n' > /etc/resolv.conf
    mkdir -p /etc/ansible/facts.d && cd /etc/ansible/facts.d
    printf '[Tea]\nKind = green\n' > ini.fact
    echo '{"cups": [1, 2.5, null]}' > json.fact
    printf '#!/bin/sh\necho "{\\"by\\": \\"$(id -un)\\"}"\n' > run.fact && chmod +x run.fact
tasks:
  - name: gathers what does not depend on the machine underneath
    setup:
      filter: [distribution, distribution_major_version, distribution_release, distribution_file*, os_family, pkg_mgr,
               hostname, nodename, fqdn, domain, dns, system, "user_*", "ansible_*_group_id", default_ipv?,
               all_ipv4_addresses, lo, local, lsb, fips]
  - setup:
  - name: agrees with the host's own tools on the rest
    shell: |
      set -e
      [ "{{ ansible_kernel }} {{ ansible_architecture }}" = "$(uname -rm)" ]
      [ "{{ ansible_distribution_version }}" = "$(cat /etc/debian_version)" ]
      [ "Python {{ ansible_python_version }}" = "$(python3 -V)" ]
      [ {{ ansible_processor_nproc }} = "$(nproc)" ]
      [ {{ ansible_memtotal_mb }} = "$(free -m | awk '/^Mem/ { print $2 }')" ]
      [ {{ ansible_date_time.iso8601 }} = "$(date -ud @{{ ansible_date_time.epoch }} +%FT%TZ)" ]
      echo {{ ansible_env.HOME }} {{ ansible_wire_1.macaddress }} {{ ansible_wire0.ipv4.network }} {{ ansible_facts.wire0.active }}
    differs: {cmd: It holds the time and the sizes of the machine underneath.}
  - name: gathers the least when all is excluded
    setup: {gather_subset: "!all", filter: [os_family, default_ipv4, memtotal_mb]}
  - name: gathers one subset alone
    setup: {gather_subset: ["!all", "!min", dns]}
  - name: adds a subset to the least
    setup: {gather_subset: network, filter: [user_id, all_ipv4_addresses, memtotal_mb]}
  - name: leaves one subset out
    setup: {gather_subset: "!hardware", filter: [user_id, all_ipv4_addresses, memtotal_mb]}
  - name: reads local facts from another folder
    setup: {fact_path: /nowhere, filter: ansible_local}
  - name: fails for an unknown subset
    setup: {gather_subset: hardwear}
    fails: {bad value: hardwear}
