- debug: msg=x
  changed_when: true
  notify: topic
