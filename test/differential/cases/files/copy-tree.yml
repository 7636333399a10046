tasks:
  - file: {path: "{{ playbook_dir }}/files/tree/{{ item }}", state: directory}
    loop: [empty, new/empty]
    delegate_to: localhost
    become: false
  - shell: cd {{ dir }}; mkdir -p old/sub/deep old/empty kept; echo mine > old/top.txt; echo mine > kept/top.txt
  - name: copies over folders that exist
    copy: {src: tree/, dest: "{{ dir }}/old", owner: ubuntu, directory_mode: "0750"}
    thorough: true
  - name: adds only what is missing without force
    copy: {src: tree/, dest: "{{ dir }}/kept", force: false, group: adm}
