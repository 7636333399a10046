- set_fact: {trail: "{{ trail | default([]) + [doubled] }}"}
- debug:
    msg: "@@ {{ inventory_hostname }} inner {{ item }} @@"
  loop: [x]
