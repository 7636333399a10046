tasks:
  - shell: |
      mkdir -p /srv/tea /srv/app && cd /srv/tea
      echo '{"name": "tea", "version": "1.0.0"}' > package.json && tar czf ../tea.tgz -C /srv tea
      echo '{"name": "app", "dependencies": {"tea": "file:../tea.tgz"}}' > /srv/app/package.json
      printf 'offline=true\nregistry=http://127.0.0.1:1\naudit=false\nupdate-notifier=false\n' > /root/.npmrc
  - name: installs what package.json asks for
    community.general.npm: {path: /srv/app}
    thorough: true
  - name: leaves a version that is there
    community.general.npm: {path: /srv/app, name: tea, version: 1.0.0}
  - name: removes a package
    community.general.npm: {path: /srv/app, name: tea, state: absent}
    thorough: true
  - name: fails for a package that cannot be had
    community.general.npm: {path: /srv/app, name: coffee}
    fails: {not cached: coffee}
    differs:
      cmd: muster does not echo the command.
      stderr*: It names npm's log, which has the time in it.
  - name: wants a path
    community.general.npm: {name: tea}
    fails: {missing parameter: path}
