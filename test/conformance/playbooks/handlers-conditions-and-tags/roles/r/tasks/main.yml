- debug: msg=x
  changed_when: true
  notify: of role
  tags: t
