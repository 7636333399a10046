- name: Install the runtime
  apt:
    name: [gunicorn, python3-pymysql]
    cache_valid_time: 3600

- name: Add the application's user
  user:
    name: "{{ app_name }}"
    system: true
    create_home: false
    shell: /usr/sbin/nologin

- name: Copy the code
  copy:
    src: app.py
    dest: /srv/{{ app_name }}/
    mode: "0644"
  notify: Restart the application

- name: Write the settings
  template:
    src: settings.env.j2
    dest: /etc/{{ app_name }}.env
    mode: "0600"
  diff: false
  notify: Restart the application

- name: Write the unit
  template:
    src: app.service.j2
    dest: /etc/systemd/system/{{ app_name }}.service
    mode: "0644"
  notify: Restart the application

- name: Apply the changes
  meta: flush_handlers

- name: Start the application
  service:
    name: "{{ app_name }}"
    state: started
    enabled: true
