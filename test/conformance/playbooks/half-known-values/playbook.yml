- hosts: localhost
  gather_subset: "!all"
  environment:
    STAGE: blue
    PATH: "/opt/tool/bin:{{ ansible_env.PATH }}"
  tasks:
    - debug: {msg: "@@ gathered in {{ ansible_env.STAGE }} @@"}
    - {debug: {msg: a}, failed_when: never_set > 1, register: failing, ignore_errors: true}
    - {debug: {msg: a}, changed_when: never_set > 1, failed_when: false, register: changing, ignore_errors: true}
    - debug: {msg: "@@ {{ item.keys() | select('search', 'when_result') | join(',') }} {{ item is failed }} @@"}
      loop: ["{{ failing }}", "{{ changing }}"]
      loop_control: {label: result}
    - debug: {msg: "@@ member {{ item.1 }} @@"}
      with_subelements:
        - [{ssh: {keys: [k1]}}, {ssh: null}, {ssh: 1}, {ssh: []}, {}]
        - ssh.keys
        - {skip_missing: true}
    - {debug: {msg: a}, loop: [1, 2], loop_control: {break_when: never_set > 1}, register: broken, ignore_errors: true}
    - debug: {msg: "@@ break {{ broken is failed }} @@"}
