region: us-east-1
defaults: {image: ubuntu-24.04, type: t3.micro}

# Each key is a group. The hosts are web-1, web-2 and db-1.
instances:
  web: {count: 2, ports: [80]}
  db: {type: t3.small}

plays:
  - name: Introduce the hosts to each other
    hosts: web:db
    become: true
    tasks:
      - name: List them in /etc/hosts
        lineinfile:
          path: /etc/hosts
          regexp: " {{ item }}$"
          line: "{{ hostvars[item].private_ip }} {{ item }}"
        loop: "{{ groups.web + groups.db }}"

  - name: Hold the data
    hosts: db
    become: true
    gather_facts: false
    tasks:
      - name: Make its folder
        file: {path: /srv/data, state: directory, mode: "0755"}
      - name: Write a greeting
        copy: {dest: /srv/data/greeting, content: "Hello from {{ inventory_hostname }}", mode: "0644"}
      - import_tasks: serve.yml
        vars: {folder: /srv/data, port: 8000}

  - name: Serve a page
    hosts: web
    become: true
    gather_facts: false
    tasks:
      - name: Make the site's folder
        file: {path: /var/www/html, state: directory, mode: "0755"}
      - name: Get the greeting from the db host
        get_url: {url: "http://db-1:8000/greeting", dest: /var/www/greeting, mode: "0644"}
      - name: Read it
        slurp: {src: /var/www/greeting}
        register: greeting
      - name: Write the page
        template: {src: index.html.j2, dest: /var/www/html/index.html, mode: "0644"}
      - import_tasks: serve.yml
        vars: {folder: /var/www/html, port: 80}
