# Put your own roles here. `muster init three-tier` shows packages and systemd units.
- name: Hold the data
  hosts: db
  become: true
  tasks:
    - name: Write the first record
      copy:
        dest: /srv/data/record
        content: "first written by {{ instance_id }}"
        force: false
        mode: "0644"
    - import_tasks: serve.yml
      vars: {folder: /srv/data, port: 8000}

- name: Serve a page
  hosts: web
  become: true
  tasks:
    # A password would come from "{{ lookup('amazon.aws.ssm_parameter', '/shop/db-password') }}".
    - name: Get the record from the db host
      get_url: {url: "http://{{ hostvars['db-1'].private_ip }}:8000/record", dest: /srv/record, mode: "0644"}
    - name: Read it
      slurp: {src: /srv/record}
      register: record
    - name: Make the site's folder
      file: {path: /srv/site, state: directory, mode: "0755"}
    - name: Write the page
      copy:
        dest: /srv/site/index.html
        content: "<h1>{{ inventory_hostname }}</h1> This is {{ instance_id }}. The data was {{ record.content | b64decode }}.\n"
        mode: "0644"
    - import_tasks: serve.yml
      vars: {folder: /srv/site, port: 8080}
