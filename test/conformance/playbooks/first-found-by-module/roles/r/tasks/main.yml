- include_tasks: "{{ item }}"
  with_first_found: [Debian.yml, Linux.yml, other.yml]
- include_tasks: "{{ lookup('first_found', ['Debian.yml', 'Linux.yml', 'other.yml']) }}"
- include_tasks: "{{ item }}"
  with_first_found: {files: [Debian.yml], skip: true}
- ansible.builtin.include_vars: "{{ item }}"
  with_first_found: [Linux.yml, Debian.yml]
- template: {src: "{{ item }}", dest: never}
  with_first_found: [Debian.yml, Linux.yml]
  when: false
  register: chosen
- debug: {msg: "@@ {{ taken }} {{ chosen.results[0].item | basename }} @@"}
