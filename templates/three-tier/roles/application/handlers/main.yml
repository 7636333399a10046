- name: Restart the application
  systemd_service:
    name: "{{ app_name }}"
    state: restarted
    daemon_reload: true
