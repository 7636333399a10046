# A sandbox machine has no systemd and no packages, so there these plays only stand in for the real ones.
- name: Run the database
  hosts: db
  become: true
  tasks:
    - when: ansible_facts.service_mgr == 'systemd'
      block:
        - name: Install PostgreSQL
          apt: {name: postgresql, update_cache: true, cache_valid_time: 3600}
        - name: Find its settings
          find: {paths: /etc/postgresql, patterns: postgresql.conf, recurse: true}
          register: settings
        - name: Listen on the private address
          lineinfile:
            path: "{{ settings.files[0].path }}"
            regexp: ^#?listen_addresses
            line: "listen_addresses = 'localhost,{{ private_ip }}'"
          notify: Restart PostgreSQL
  handlers:
    - name: Restart PostgreSQL
      service: {name: postgresql, state: restarted}

- name: Serve a page
  hosts: web
  become: true
  tasks:
    - name: Make the site's folder
      file: {path: /srv/site, state: directory, mode: "0755"}

    # A password would come from "{{ lookup('amazon.aws.ssm_parameter', '/shop/db-password') }}".
    - name: Write the page
      copy:
        dest: /srv/site/index.html
        content: "<h1>{{ inventory_hostname }}</h1> The database is at {{ hostvars['db-1'].private_ip }}.\n"
        mode: "0644"

    - when: ansible_facts.service_mgr == 'systemd'
      block:
        - name: Install nginx
          apt: {name: nginx, update_cache: true, cache_valid_time: 3600}
        - name: Describe the site
          copy:
            dest: /etc/nginx/conf.d/site.conf
            content: "server { listen 8080; root /srv/site; }\n"
            mode: "0644"
          notify: Reload nginx
        - name: Start nginx
          service: {name: nginx, state: started, enabled: true}

    - name: Serve it without nginx
      when: ansible_facts.service_mgr != 'systemd'
      shell:
        cmd: setsid python3 -m http.server 8080 --directory /srv/site >/srv/site.log 2>&1 </dev/null &
        creates: /srv/site.log
  handlers:
    - name: Reload nginx
      service: {name: nginx, state: reloaded}
