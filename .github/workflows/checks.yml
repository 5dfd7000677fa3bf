# These machines have no GPU: `./run gpu-check` is run by hand.
name: checks

on:
  push:
    branches: [main]
    tags: ['v*']
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-22.04  # for clang-format 14
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        steps: [test frameworks tidy, wheel format python shell neon, sanitize races]
    steps:
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
      - run: .ci/run ${{ matrix.steps }}

  release:
    if: github.ref_type == 'tag' || github.event_name == 'workflow_dispatch'
    needs: check
    runs-on: ubuntu-22.04
    timeout-minutes: 150
    steps:
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
      - run: .ci/run clang coverage fuzz
      - run: ./run release
      - uses: actions/upload-artifact@v4
        with:
          name: release
          path: dist/
