- hosts: all
  gather_facts: false
  tasks:
    - include_tasks: a.yml
      tags: pick
    - include_tasks: {file: a.yml, apply: {tags: pick}}
      vars: {how: applied}
      tags: pick
    - import_tasks: a.yml
      vars: {how: imported}
      tags: pick
    - block:
        - include_tasks: a.yml
          vars: {how: block}
      tags: pick
    - include_role: {name: r}
      tags: pick
    - include_tasks: a.yml
      vars: {how: untagged}
