- import_playbook: acme.tools.site
- import_playbook: acme.tools.site.yml
- ansible.builtin.import_playbook: acme.tools.more.deep
  vars: {word: given}
- hosts: localhost
  gather_facts: false
  collections: [acme.tools]
  roles: [greet]
