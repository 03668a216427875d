name: CI
on:
  push: {branches: [main]}
  pull_request:
permissions:
  contents: read
jobs:
  ci:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    steps:
    - uses: actions/checkout@v4
      with: {persist-credentials: false}
    - uses: actions/setup-go@v5
      with: {go-version-file: go.mod, cache: false}
    # The landscape takes the Kubernetes programs, the kubelet among them, from conda-forge.
    - uses: mamba-org/setup-micromamba@v2
      with: {init-shell: none}
    # It installs packages, and the real gardenlet runs in namespaces of its own.
    - run: sudo --preserve-env=CI env "PATH=$PATH:/usr/sbin" .ci/run
