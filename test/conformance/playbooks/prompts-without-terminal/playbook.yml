- hosts: all
  gather_facts: false
  vars: {base: b}
  vars_prompt:
    - {name: one, prompt: One, default: "{{ base }}1"}
    - {name: two, prompt: Two, default: x}
    - {name: three, prompt: Three}
    - {name: four, prompt: Four, default: 4}
  tasks:
    - debug:
        msg: "@@ {{ inventory_hostname }} {{ one }} {{ two }} {{ three | string }} {{ four | type_debug }} @@"
