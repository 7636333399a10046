host: {systemd: true}
volatile: [status]
tasks:
  - shell: |
      cd /etc/systemd/system
      printf '[Service]\nExecStart=sleep 1d\nExecReload=touch {{ dir }}/reloaded\n[Install]\nWantedBy=multi-user.target\n' > /usr/lib/systemd/system/kettle.service
      printf '[Service]\nType=oneshot\nExecStart=false\n' > broken.service
  - name: reloads systemd
    systemd: {daemon_reload: true}
  - name: reloads systemd as a service task
    service: {daemon_reload: true}
  - name: starts and enables
    service: {name: kettle, state: started, enabled: true}
    thorough: true
  - name: reloads
    service: {name: kettle, state: reloaded}
  - name: restarts
    systemd_service: {name: kettle.service, state: restarted}
    register: restarted
  - name: gives the status from before
    debug: {msg: "{{ restarted.status.ActiveState }} {{ restarted.status.UnitFileState }}"}
  - service_facts:
  - name: lists services
    debug: {msg: "{{ [ansible_facts.services['kettle.service'], ansible_facts.services['broken.service']] }}"}
  - name: stops and disables
    systemd: {name: kettle, state: stopped, enabled: false}
    thorough: true
  - name: masks
    systemd: {name: kettle, masked: true}
    thorough: true
  - name: fails to start what is masked
    service: {name: kettle, state: started}
    fails: {masked service: kettle}
  - name: unmasks, and starts on a restart
    systemd: {name: kettle, masked: false, state: restarted, enabled: true}
  - name: is running then
    command: systemctl show kettle -p ActiveState -p UnitFileState
  - shell: sed -i 's/sleep 1d/sleep 2d/' /usr/lib/systemd/system/kettle.service
  - name: hands systemd's own parameters on
    service: {name: kettle, state: restarted, daemon_reload: true, masked: false}
  - name: has read the new unit then
    shell: systemctl show kettle -p ExecStart | grep -o 'sleep 2d'
  - name: has nothing to enable in a static unit
    service: {name: broken, enabled: true}
  - name: fails for a unit that fails
    service: {name: broken, state: started}
    fails: {service failed: broken}
  - name: fails for a unit that is not there
    service: {name: coffee, state: stopped}
    fails: {unknown service: coffee}
  - name: fails for it in check mode too
    service: {name: coffee, state: started, enabled: true}
    check_mode: true
    fails: {unknown service: coffee}
  - name: masks a unit that is not there
    systemd: {name: coffee, masked: true}
  - name: only looks, given nothing to do
    service: {name: kettle}
  - name: sets the host's name
    hostname: {name: web.shop.test}
    thorough: true
    differs:
      ansible_facts.ansible_fqdn: {muster: web.shop.test, because: Ansible asks the resolver.}
      ansible_facts.ansible_domain: {muster: shop.test, because: Ansible asks the resolver.}
  - name: has that name
    shell: uname -n; cat /etc/hostname
