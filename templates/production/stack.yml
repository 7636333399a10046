region: us-east-1
network: {cidr: 10.20.0.0/16, zones: 2}
isolate: true
batch: 1
defaults: {image: ubuntu-24.04, type: t3.micro}

instances:
  gate: {}
  web:
    count: 2
    private: true
    via: gate
    role: {policies: [CloudWatchAgentServerPolicy]}
    health: {port: 8080, path: /}
  db:
    type: t3.small
    private: true
    via: gate
    protect: true
    ports: [{port: 8000, from: web}]
    volumes: [{size: 20, mount: /srv/data, keep: true}]

load_balancer:
  to: "web:8080"
  dns: "{{ domain | default(omit) }}"
  certificate: "{{ certificate | default(omit) }}"

plays:
  - import_playbook: site.yml
