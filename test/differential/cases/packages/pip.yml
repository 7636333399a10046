volatile: [stdout, stderr, stdout_lines, stderr_lines]
differs:
  cmd: Ansible finds pip's full path, and in check mode gives the command that lists.
tasks:
  - script: make-wheels.sh
  - shell: echo cup > /srv/requirements.txt
  - name: installs a version
    pip: {name: green-tea, version: "1.0", break_system_packages: true, executable: pip3}
    thorough: true
  - name: keeps a version within a range
    pip: {name: "green_tea>=1,<3", break_system_packages: true, executable: pip3}
    differs:
      name: Ansible splits the range at its comma.
  - name: upgrades to the latest
    pip: {name: green-tea, state: latest, break_system_packages: true, executable: pip3}
  - name: installs requirements
    pip: {requirements: requirements.txt, chdir: /srv, break_system_packages: true, executable: pip3}
  - name: removes
    pip: {name: [green-tea], state: absent, break_system_packages: true, executable: pip3}
    thorough: true
  - name: fails for an unknown package
    pip: {name: coffee, break_system_packages: true, executable: pip3}
    fails: {unknown package: coffee}
  - name: makes a virtual environment
    pip: {name: cup, virtualenv: /srv/app, virtualenv_command: python3 -m venv}
  - name: refuses a version with latest
    pip: {name: cup, version: "1.0", state: latest}
    fails: {conflicting parameters: [version, latest]}
