# Volumes, networks, images, logins and Compose. Inspections hold ids and times, so commands show what matters.
volatile: [image, network, CreatedAt, ID, Command, RunningFor, Status, Size, Labels, images, Id]
causes:
  no image: cannot find the image
  build failed: returned a non-zero code|did not complete
  wrong login: logging in(to)? .* failed
  no project: cannot find (the folder|any of)|is not a directory|does not contain
tasks:
  - name: creates a volume
    differs: &steps {actions: "Ansible at times lists its steps, which it does not document."}
    docker_volume: {name: data, labels: {keep: always}}
    thorough: true
  - shell: echo rows > /var/lib/docker/volumes/data/_data/table
  - name: keeps a volume that differs
    docker_volume: {name: data, labels: {keep: never}}
  - name: keeps one whose options are the same
    docker_volume: {name: data, labels: {keep: always}, recreate: options-changed}
  - {name: its data is there, command: ls /var/lib/docker/volumes/data/_data}
  - name: recreates one whose options changed, if told to
    docker_volume: {name: data, labels: {keep: never}, recreate: options-changed}
  - {name: its data is gone, command: ls /var/lib/docker/volumes/data/_data}
  - name: removes a volume
    differs: *steps
    docker_volume: {name: data, state: absent}
    thorough: true

  - shell: docker run -d --name one tiny:1 && docker run -d --name two tiny:1
  - set_fact:
      inner: &inner
        name: inner
        internal: true
        labels: {tier: back}
        driver_options: {com.docker.network.bridge.enable_icc: false}
        ipam_config: [{subnet: 10.8.0.0/24, gateway: 10.8.0.1}]
        connected: [one]
  - name: creates a network
    differs: *steps
    docker_network: *inner
    thorough: true
  - name: adds a container
    docker_network: {name: inner, connected: [two], appends: true}
  - name: leaves the containers when it names none
    docker_network: {name: inner}
  - name: recreates a network whose range differs
    docker_network: {<<: *inner, ipam_config: [{subnet: 10.7.0.0/24}], connected: []}
  - name: as recreated
    shell: &members !unsafe docker network inspect inner -f '{{json .IPAM.Config}} {{.Internal}} {{json .Options}}{{range .Containers}}{{println}}{{.Name}}{{end}}' | sort
  - name: disconnects those that it does not name
    differs: *steps
    docker_network: {name: inner, connected: [two]}
    thorough: true
  - {name: as disconnected, shell: *members}
  - name: removes a network that is in use
    differs: *steps
    docker_network: {name: inner, state: absent}
    thorough: true

  - shell: |
      mkdir {{ dir }}/app && cd {{ dir }}/app
      printf 'FROM tiny:1\nARG WORD\nENV WORD=$WORD\n' > Own.Dockerfile
      printf 'FROM tiny:1\nRUN ["false"]\n' > Dockerfile
  - name: builds an image
    docker_image: {name: app, tag: v1, source: build, build: {path: "{{ dir }}/app", dockerfile: Own.Dockerfile, args: {WORD: "a b"}}}
    thorough: true
    differs: &log {stdout: The log holds ids., stdout_lines: The log holds ids.}
  - name: finds nothing new in a forced build
    docker_image: {name: "app:v1", source: build, build: {path: "{{ dir }}/app", dockerfile: Own.Dockerfile, args: {WORD: "a b"}}, force_source: true}
    differs: *log
  - {name: as built, shell: !unsafe "docker inspect app:v1 -f '{{json .Config.Env}}'"}
  - name: fails with a build
    docker_image: {name: broken, source: build, build: {path: "{{ dir }}/app"}}
    fails: build failed
  - name: misses an image that should be there
    docker_image: {name: nowhere, source: local}
    fails: {no image: nowhere}
  - name: saves an image
    differs: &words {actions: muster words them its own way.}
    docker_image: {name: "app:v1", source: local, archive_path: /run/app.tar}
    thorough: true

  - name: fails for a wrong password
    docker_login: {registry: "127.0.0.1:5000", username: builder, password: mistaken}
    fails: wrong login
  - name: logs in
    differs: {login_result: "muster always gives the documented keys, and not the registry's answer."}
    docker_login: {registry: "127.0.0.1:5000", username: builder, password: it's secret}
    thorough: true
  - name: tags and pushes
    differs: *words
    docker_image: {name: "app:v1", source: local, repository: "127.0.0.1:5000/app", push: true}
  - name: has nothing to push
    differs: *words
    docker_image: {name: "app:v1", source: local, repository: "127.0.0.1:5000/app", push: true}
  - name: removes an image
    docker_image: {name: "{{ item }}", state: absent}
    loop: ["127.0.0.1:5000/app:v1", "app:v1", "app:v1"]
  - name: pulls an image
    docker_image: {name: "127.0.0.1:5000/app:v1", source: pull}
    thorough: true
  - name: finds nothing new in a forced pull
    docker_image: {name: "127.0.0.1:5000/app:v1", source: pull, force_source: true}
  - name: loads an image
    docker_image: {name: "app:v1", source: load, load_path: /run/app.tar}
    thorough: true
  - shell: docker rmi 127.0.0.1:5000/app:v1
  - name: pulls for a container, which then stays
    docker_container: {name: pulled, image: "127.0.0.1:5000/app:v1", pull: always, state: present}
    loop: [1, 2]
    differs: {results.*.container: It holds ids.}
  - name: logs out
    docker_login: {registry: "127.0.0.1:5000", state: absent}
    thorough: true

  - shell: |
      mkdir {{ dir }}/shop
      echo 'services: {web: {image: "tiny:1", environment: {A: one}, volumes: ["files:/files"]}}
      volumes: {files: {}}' > {{ dir }}/shop/compose.yaml
  - name: brings a project up
    differs: {actions.1.id: {muster: shop_files, because: Ansible keeps the quotes in which Compose prints it.}}
    community.docker.docker_compose_v2: {project_src: "{{ dir }}/shop"}
    thorough: true
  - replace: {path: "{{ dir }}/shop/compose.yaml", regexp: one, replace: two}
  - name: recreates a service that changed
    community.docker.docker_compose_v2: {project_src: "{{ dir }}/shop", wait: true}
  - name: restarts a project
    community.docker.docker_compose_v2: {project_src: "{{ dir }}/shop", state: restarted}
  - name: stops a project
    community.docker.docker_compose_v2: {project_src: "{{ dir }}/shop", state: stopped}
    thorough: true
  - name: takes a project down
    community.docker.docker_compose_v2: {project_src: "{{ dir }}/shop", state: absent}
    thorough: true
  - {name: its volume stays, command: docker volume ls -q -f name=shop}
  - name: removes its volumes if told to
    community.docker.docker_compose_v2: {project_src: "{{ dir }}/shop", state: absent, remove_volumes: true}
    loop: [1, 2]
  - name: takes a definition
    community.docker.docker_compose_v2: {project_name: given, definition: {services: {job: {image: "tiny:1", network_mode: none}}}}
    loop: [1, 2]
  - name: does not look above an empty folder
    community.docker.docker_compose_v2: {project_src: "{{ dir }}/app"}
    fails: no project
