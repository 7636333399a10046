- hosts: all
  gather_facts: false
  vars: {more: {C: var}}
  environment: {A: play, B: play}
  tasks:
    - environment: {B: block, N: 5, T: true}
      block:
        - shell: echo $A $B $C $N $T
          environment: "{{ more }}"
          register: r
    - debug:
        msg: "@@ {{ inventory_hostname }} {{ r.stdout }} @@"
