- name: Install nginx
  apt:
    name: nginx
    cache_valid_time: 3600

- name: Remove the default site
  file:
    path: /etc/nginx/sites-enabled/default
    state: absent
  notify: Reload nginx

- name: Pass requests to the application
  template:
    src: site.conf.j2
    dest: /etc/nginx/conf.d/{{ app_name }}.conf
    mode: "0644"
  notify: Reload nginx

- name: Start nginx
  service:
    name: nginx
    state: started
    enabled: true

- name: Apply the changes
  meta: flush_handlers

- name: Ask for a page through all three tiers
  uri:
    url: http://127.0.0.1/
    return_content: true
  register: page
  until: page.content | default('') is search('served by')
  retries: 10
  delay: 1
