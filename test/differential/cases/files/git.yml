differs:
  cmd: muster runs several git commands in one script.
tasks:
  - shell: |
      git config --global user.name Test; git config --global user.email test@example.com
      git config --global init.defaultBranch main; git config --global protocol.file.allow always
      git init -q /srv/library; cd /srv/library; echo lib > lib; git add .; git commit -qm lib
      git init -q /srv/origin; cd /srv/origin; echo 1 > file; git add .; git commit -qm one; git tag -a v1 -m v1
      git checkout -qb topic; git submodule -q add /srv/library library; git commit -qm topic
      git checkout -q main; rm -rf library; echo 2 > file; git commit -qam two; git clone -q --bare . /srv/mirror
    environment: &dates {GIT_AUTHOR_DATE: 2020-01-01T00:00:00Z, GIT_COMMITTER_DATE: 2020-01-01T00:00:00Z}
  - name: clones
    git: {repo: /srv/origin, dest: "{{ dir }}/deep/a"}
    thorough: true
  - name: clones a tag, shallow
    git: {repo: /srv/origin, dest: "{{ dir }}/shallow", version: v1, depth: 1, umask: "027"}
    thorough: true
  - name: clones a branch with its submodule
    git: {repo: /srv/origin, dest: "{{ dir }}/topic", version: topic, single_branch: true, remote: upstream}
    thorough: true
  - name: stays on its branch if no version is named
    git: {repo: /srv/origin, dest: "{{ dir }}/topic", remote: upstream}
  - name: clones bare
    git: {repo: /srv/origin, dest: /srv/bare, bare: true}
    thorough: true
  - name: only looks
    git: {repo: /srv/origin, clone: false, update: false}
  - shell: cd /srv/origin; echo 3 > file; git commit -qam three; git rev-parse HEAD~2
    environment: *dates
    register: first
  - name: does not update when told not to
    git: {repo: /srv/origin, dest: "{{ dir }}/deep/a", update: false}
  - name: updates
    git: {repo: /srv/origin, dest: "{{ dir }}/deep/a"}
    thorough: true
  - name: moves a shallow clone to a branch
    git: {repo: /srv/origin, dest: "{{ dir }}/shallow", version: main, depth: 1}
  - name: checks out a commit
    git: {repo: /srv/origin, dest: "{{ dir }}/deep/a", version: "{{ first.stdout }}"}
    thorough: true
  - shell: echo edited > {{ dir }}/deep/a/file; touch {{ dir }}/deep/a/untracked
  - name: keeps local changes
    git: {repo: /srv/origin, dest: "{{ dir }}/deep/a", version: main}
    fails: {local changes: /srv/case/deep/a}
  - name: discards them by force
    git: {repo: /srv/origin, dest: "{{ dir }}/deep/a", version: main, force: true}
  - name: moves to another remote
    git: {repo: /srv/mirror, dest: "{{ dir }}/deep/a", version: main}
  - name: fails for a version that is not there
    git: {repo: /srv/mirror, dest: "{{ dir }}/deep/a", version: nothing}
    fails: {unknown revision: nothing}
    differs:
      rc: muster sees from the remote that there is no such name, and runs no checkout.
      std*: As rc.
  - name: fails for a repository that is not there
    git: {repo: /srv/nothing, dest: "{{ dir }}/b"}
    fails: {not a repository: /srv/nothing}
  - name: leaves the same branches checked out
    shell: for each in deep/a shallow topic; do git -C {{ dir }}/$each branch --show-current; git -C {{ dir }}/$each rev-list --count HEAD; done
