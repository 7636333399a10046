causes:
  unknown gem: could not find a valid gem
  stays: still present
  conflicting: requires user_install|state[=:] ?latest
tasks:
  - script: make-gems.sh
  - name: installs a version for a user
    gem: {name: tea, version: 1.0.0}
    become_user: admin
    thorough: true
  - name: installs the latest for everyone
    gem: {name: tea, state: latest, user_install: false, bindir: /srv/bin, env_shebang: true, source: "file:///srv/gems/"}
  - name: finds a gem that comes with Ruby
    gem: {name: bundler, state: present, user_install: false}
  - name: installs a pre-release
    gem: {name: tea, version: 2.0.0.pre, pre_release: true, build_flags: --with-milk}
  - name: has put each in its place
    shell: find /home /root /var/lib/gems -name 'tea-*.gemspec' | sort; head -1 /srv/bin/tea
  - name: removes all versions
    gem: {name: tea, state: absent, bindir: /srv/bin}
  - name: installs a file in a folder
    gem: {name: tea, gem_source: /srv/gems/gems/tea-1.0.0.gem, install_dir: /srv/own gems, user_install: false}
  - name: removes it from there
    gem: {name: tea, state: absent, version: 1.0.0, install_dir: /srv/own gems, user_install: false}
  - name: has left only the user's
    shell: find /home /root /var/lib/gems /srv -name 'tea-*.gemspec'; ls /srv/bin
  - name: fails for a gem that stays
    gem: {name: bundler, state: absent}
    fails: {stays: bundler}
  - name: fails for an unknown gem
    gem: {name: coffee}
    fails: {unknown gem: coffee}
    differs:
      cmd: muster does not echo the command, whose source may hold a password.
  - name: fails for a folder and the user's home at once
    gem: {name: tea, install_dir: /srv/x}
    fails: conflicting
