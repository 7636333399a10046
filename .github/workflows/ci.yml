name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        node: ['20', 'lts/*']
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: ${{ matrix.node }}
      - name: Let an ordinary user have user namespaces, for the sandbox's tests
        run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - name: Run .ci/run as root, which the test hosts need
        run: sudo env "PATH=$PATH" .ci/run
