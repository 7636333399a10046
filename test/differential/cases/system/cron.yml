watch: [/etc/cron.d/shop]
tasks:
  - shell: echo '0 0 * * * by hand' | crontab -
  - name: adds a job
    cron: {name: nightly backup, minute: 5, hour: "2,4", job: "backup --to '/srv/a b' > /dev/null"}
    thorough: true
  - name: changes a job
    cron: {name: nightly backup, special_time: daily, job: backup, disabled: true}
    thorough: true
  - name: sets a variable
    cron: {name: PATH, env: true, value: /opt/bin}
    thorough: true
  - name: sets a variable after another
    cron: {name: MAILTO, env: true, value: "", insertafter: PATH}
  - cron: {name: brief, job: "true"}
  - name: removes a job
    cron: {name: brief, state: absent}
    thorough: true
  - name: adds a job for another user
    cron: {name: report, user: ubuntu, weekday: 1, job: report}
  - name: has those tables
    shell: crontab -l; crontab -l -u ubuntu
  - name: writes a file of its own
    cron: {name: tidy, cron_file: shop, user: root, minute: "*/5", job: tidy}
    thorough: true
  - cron: {name: brief, cron_file: brief, user: root, job: "true"}
  - name: removes a file with its last job
    cron: {name: brief, cron_file: brief, state: absent}
    differs:
      state: Only here does Ansible echo the state.
      jobs: Only here does Ansible leave this out.
      envs: Only here does Ansible leave this out.
  - name: wants a user for a file
    cron: {name: tidy, cron_file: shop, job: tidy}
    fails: {missing parameter: user}
  - name: refuses two kinds of time
    cron: {name: tidy, special_time: daily, hour: 1, job: tidy}
    fails: {conflicting parameters: special_time}
  - name: fails for a time that cron refuses
    cron: {name: tidy, hour: 25, job: tidy}
    fails: {bad value: hour}
    differs:
      stderr*: Ansible gives crontab a temporary file, which it names.
