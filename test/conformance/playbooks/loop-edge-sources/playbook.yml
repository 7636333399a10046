- hosts: all
  gather_facts: false
  vars: {nothing: null, word: abc, d: {a: 1}}
  tasks:
    - debug:
        msg: "@@ {{ inventory_hostname }} none {{ item is none }} @@"
      with_items: "{{ nothing }}"
      ignore_errors: true
    - debug:
        msg: "@@ {{ inventory_hostname }} loop none @@"
      loop: "{{ nothing }}"
      ignore_errors: true
    - debug:
        msg: "@@ {{ inventory_hostname }} string {{ item }} @@"
      loop: "{{ word }}"
      ignore_errors: true
    - debug:
        msg: "@@ {{ inventory_hostname }} dict {{ item }} @@"
      with_items: "{{ d }}"
    - debug:
        msg: "@@ {{ inventory_hostname }} list {{ item | length }} @@"
      with_list: [[1, 2], [3]]
    - debug:
        msg: "@@ {{ inventory_hostname }} omitted {{ item }} @@"
      loop: [a, "{{ omit }}"]
    - debug:
        msg: "@@ {{ inventory_hostname }} undefined item {{ item }} @@"
      loop: [a, "{{ nowhere }}"]
      ignore_errors: true
    - debug:
        msg: "@@ {{ inventory_hostname }} guard {{ item }} @@"
      loop: "{{ nowhere }}"
      when: item == 1
      ignore_errors: true
    - debug:
        msg: "@@ {{ inventory_hostname }} glob {{ item | basename }} @@"
      with_fileglob: "*.txt"
    - debug:
        msg: "@@ {{ inventory_hostname }} file {{ item }} @@"
      with_file: [a.txt]
    - debug:
        msg: "@@ {{ inventory_hostname }} lines {{ item }} @@"
      with_lines: printf 'x\ny\n'
    - debug:
        msg: "@@ {{ inventory_hostname }} hosts {{ item }} @@"
      with_inventory_hostnames: all
    - debug:
        msg: "@@ {{ inventory_hostname }} found {{ item | basename }} @@"
      with_first_found:
        - {files: ["{{ nowhere }}.txt", b.txt, a.txt]}
    - debug:
        msg: "@@ {{ inventory_hostname }} skip {{ item }} @@"
      with_first_found:
        - {files: [b.txt], skip: true}
