volatile: [msg]
differs:
  commands: muster lists only those that change something.
tasks:
  - name: allows a port
    ufw: {rule: allow, port: 22, proto: tcp, comment: for us}
    thorough: true
  - name: inserts a rule for a network
    ufw: {rule: deny, src: 10.0.0.0/8, direction: in, interface: eth0, insert: 1}
  - name: deletes a rule
    ufw: {rule: allow, port: 22, proto: tcp, delete: true}
    thorough: true
  - name: sets a policy
    ufw: {default: reject, direction: outgoing}
    differs:
      changed: {muster: true, because: Ansible does not see the change while the firewall is off.}
  - name: allows a port over IPv6 only
    ufw: {rule: allow, from_ip: "fd00::/8", port: "8000:8010", proto: udp}
    thorough: true
  - name: turns the firewall on
    ufw: {state: enabled, logging: "off"}
    thorough: true
  - name: has those settings
    shell: ufw show added; grep OUTPUT_POLICY /etc/default/ufw
  - name: fails for a port that is none
    ufw: {rule: allow, port: 99999}
    fails: {bad value: 99999}
  - name: wants a direction with an interface
    ufw: {rule: allow, interface: eth0}
    fails: {missing parameter: [direction, interface]}
