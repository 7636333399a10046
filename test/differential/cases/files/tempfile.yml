volatile: [path]
tasks:
  - name: makes a file
    tempfile: {suffix: .conf}
    register: made
    thorough: true
  - name: makes a directory
    tempfile: {state: directory, path: /var/tmp/, prefix: build-}
    register: folder
  - name: names them as asked
    assert:
      that:
        - made.path is match('/tmp/ansible[.]\w{8}[.]conf$')
        - folder.path is match('/var/tmp/build-\w{8}$')
  - name: fails in a folder that is not there
    tempfile: {path: /nowhere}
    fails: {missing path: /nowhere/}
