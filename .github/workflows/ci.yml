# The same scripts that run anywhere else. Each installs what it needs.
name: CI

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  check:
    name: ${{ matrix.command }}
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    container:
      image: debian:12
      options: --privileged --init # For perf_event_open, and to mount and enter other systems.
    strategy:
      fail-fast: false
      matrix:
        command:
          - .ci/run
          - scripts/test --sanitize --label-regex lengthy
          - scripts/test-distro trixie
          - scripts/test-distro --clang --sudo bookworm
          - scripts/test-distro --clang --sudo trixie
          - scripts/test-distro --arm64 trixie
          - scripts/test-distro newest
    steps:
      - name: Install what checking out needs
        run: |
          apt-get update -qq
          apt-get install -y -qq --no-install-recommends bzip2 ca-certificates curl git
          git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: mamba-org/setup-micromamba@v2
        with:
          micromamba-binary-path: /usr/local/bin/micromamba
          init-shell: none
      - run: ${{ matrix.command }}
