# Inspections hold ids and times, so `look` prints what matters of a container, and how many there have been.
volatile: [container]
causes:
  no image: Cannot (create container when image|find image)|cannot find the image|image is needed
  no network: network named \S+ could not be found|cannot find the network
  not text: Non-string value|is not a string
  bad comparison: unknown module option
  bad port: invalid port|bad port|Invalid port description
  ended badly: went wrong
  never healthy: timeout
differs:
  actions: Ansible lists its steps in check mode, in a form that it does not document.
tasks:
  - copy:
      dest: /usr/local/bin/look
      mode: '755'
      content: !unsafe |
        #!/bin/sh
        id=$(docker inspect -f '{{.Id}}' "$1") || exit 0
        grep -qs "$id" "/run/ids-$1" || echo "$id" >> "/run/ids-$1"
        echo "generation $(wc -l < "/run/ids-$1") of $(docker ps -a --format '{{.Names}}' | sort | xargs)"
        docker inspect "$1" -f '{{.State.Status}} {{.Config.Image}} {{json .Config.Entrypoint}} {{json .Config.Cmd}}
        {{json .Config.Labels}} {{json .Config.ExposedPorts}} {{json .Config.Volumes}} {{json .Config.Healthcheck}}
        {{.Config.User}} {{.Config.WorkingDir}} {{json .Config.StopTimeout}} {{json .HostConfig.Binds}}
        {{json .HostConfig.PortBindings}} {{json .HostConfig.RestartPolicy}} {{json .HostConfig.Mounts}}
        {{json .HostConfig.CapAdd}} {{json .HostConfig.ExtraHosts}} {{json .HostConfig.Tmpfs}} {{json .HostConfig.Ulimits}}
        {{json .HostConfig.LogConfig}} {{json .HostConfig.Dns}} {{json .HostConfig.Sysctls}} {{.HostConfig.ShmSize}}
        {{.HostConfig.NetworkMode}} {{range $name, $it := .NetworkSettings.Networks}}{{$name}}{{json $it.Aliases}}{{json $it.IPAMConfig}} {{end}}'
        docker inspect "$1" -f '{{range .Config.Env}}{{json .}}{{println}}{{end}}' | sort
  - shell: |
      printf '# remark\nFILED=from file\nBOTH=file\n' > {{ dir }}/env
      docker network create front --subnet 10.9.0.0/24 && docker network create back
      docker tag tiny:1 tiny:same && docker import -c 'CMD ["sleep", "998"]' -c 'STOPSIGNAL KILL' - tiny:2 < $(tar cf /run/tiny.tar -C /srv/tiny . && echo /run/tiny.tar)

  - set_fact:
      web: &web
        name: web
        image: tiny:1
        entrypoint: [sh, -c]
        command: ["sleep 999; echo 'it''s' $HOME"]
        env: {BOTH: task, ODD: "two\nlines, \"quoted\" é"}
        env_file: "{{ dir }}/env"
        labels: {app: web}
        ports: ["8080:80", "127.0.0.1:90-91:90-91/udp", "81"]
        exposed_ports: [82]
        volumes: ["{{ dir }}:/case:ro", "data:/data", /unnamed]
        mounts: [{source: more, target: /more, read_only: true}, {type: tmpfs, target: /fast, tmpfs_size: 1M}]
        tmpfs: ["/run:rw,size=64k"]
        capabilities: [net_bind_service]
        etc_hosts: {db: 10.0.0.1}
        ulimits: ["nofile:512:1024"]
        dns_servers: [10.0.0.2]
        sysctls: {net.ipv4.ip_forward: 0}
        shm_size: 32M
        log_driver: json-file
        log_options: {max-size: 1m}
        healthcheck: {test: [CMD, "true"], interval: 1m30s, retries: 2}
        restart_policy: unless-stopped
        stop_timeout: 1
        user: "0:0"
        working_dir: /case
        networks: [{name: front, aliases: [www], ipv4_address: 10.9.0.5}]

  - name: starts a container
    docker_container: *web
    thorough: true
  - {name: as started, command: look web}
  - name: leaves it when the task gives less
    docker_container: {name: web, image: "tiny:1", env: {BOTH: task}, ports: ["8080:80"], stop_timeout: 5}
  - name: leaves it when a difference is to be ignored
    docker_container: {name: web, image: "tiny:2", env: {BOTH: other}, comparisons: {"*": ignore}}
  - name: leaves it under a strict comparison that holds
    docker_container: {<<: *web, comparisons: {env: strict, labels: strict, ports: strict, volumes: strict, networks: strict}}
  - name: changes the restart policy and joins a network in place
    docker_container: {<<: *web, restart_policy: on-failure, restart_retries: 3, networks: [{name: front}, {name: back, aliases: [app]}]}
    thorough: true
  - {name: as changed in place, command: look web}
  - name: leaves a network only when strict
    docker_container: {name: web, networks: [{name: front}], comparisons: {networks: strict}}
  - {name: as disconnected, command: look web}
  - name: recreates it for a variable
    docker_container: {<<: *web, env: {BOTH: changed}}
    thorough: true
  - {name: as recreated, command: look web}
  - name: recreates it for what is one too many
    docker_container: {name: web, image: "tiny:1", env: {ONLY: this}, comparisons: {env: strict}}
  - name: keeps it under another name of its image, if told to
    docker_container: {name: web, image: "tiny:same", image_name_mismatch: ignore}
  - name: recreates it for another image
    docker_container: {name: web, image: "tiny:2", command: "sleep '9'97"}
  - {name: with the other image, command: look web}
  - name: pauses it
    docker_container: {name: web, paused: true}
    thorough: true
  - name: resumes it
    docker_container: {name: web, paused: false}
  - name: restarts it
    docker_container: {name: web, restart: true}
  - name: stops it
    docker_container: {name: web, state: stopped}
    thorough: true
  - name: leaves a stopped one that is to be present
    docker_container: {name: web, state: present, image: "tiny:2"}
  - {name: as stopped, command: look web}
  - name: removes it
    docker_container: {name: web, state: absent}
    thorough: true

  - name: waits until it is healthy
    docker_container: {name: well, image: "tiny:1", state: healthy, healthcheck: {test: "true", interval: 100ms}}
    register: well
  - {name: as healthy, debug: {msg: "{{ well.container.State.Health.Status }}"}}
  - name: gives up on one that never is
    docker_container: {name: ill, image: "tiny:1", state: healthy, healthcheck: {test: "false", interval: 1h}, healthy_wait_timeout: 0.5}
    fails: never healthy
  - name: removes one that removes itself
    docker_container: {name: brief, image: "tiny:1", auto_remove: true, state: "{{ item }}", force_kill: true}
    loop: [started, absent]
  - name: runs one to its end
    docker_container: {name: once, image: "tiny:1", command: echo done, detach: false, cleanup: true}
    register: once
  - {name: its output, debug: {msg: "{{ once.container.Output }}"}}
  - name: fails with one that fails
    docker_container: {name: bad, image: "tiny:1", command: [sh, -c, "echo went wrong; exit 3"], detach: false}
    fails: ended badly
  - {name: what is left, command: look bad}

  - name: needs an image
    docker_container: {name: none}
    fails: no image
  - name: pulls nothing under never
    docker_container: {name: none, image: absent, pull: never}
    fails: {no image: absent}
  - name: refuses a value that YAML has changed
    docker_container: {name: none, image: "tiny:1", env: {DEBUG: yes}}
    fails: {not text: DEBUG}
  - name: refuses a mistyped comparison
    docker_container: {name: none, image: "tiny:1", comparisons: {envs: ignore}}
    fails: {bad comparison: envs}
  - name: refuses a port that is none
    docker_container: {name: none, image: "tiny:1", ports: ["80:http"]}
    fails: bad port
