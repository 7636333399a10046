- raw: printenv BECAME
  become_user: "{{ nothing }}"
  register: seen
- debug: {msg: "@@ {{ way }} {{ seen.stdout | trim }} @@"}
