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

  - name: Serve a page
    hosts: web
    become: true
    gather_facts: false
    tasks:
      # A sandbox machine has no systemd, and no network to fetch packages from.
      - when: ansible_facts.service_mgr == 'systemd'
        block:
          - name: Install nginx
            apt: {name: nginx, update_cache: true, cache_valid_time: 3600}
          - name: Start nginx
            service: {name: nginx, state: started, enabled: true}

      - name: Make the site's folder
        file: {path: /var/www/html, state: directory, mode: "0755"}

      - name: Write the page
        template: {src: index.html.j2, dest: /var/www/html/index.html, mode: "0644"}
