name: CI

on:
  push:
    branches: [main]
  pull_request:
  workflow_call:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        node: [20, 24]
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: ${{ matrix.node }}
          cache: npm
      - uses: mamba-org/setup-micromamba@v2
        with:
          micromamba-binary-path: ${{ runner.temp }}/bin/micromamba
          init-shell: none
      - uses: actions/cache@v4
        with:
          path: ~/.cache/sealwright
          key: programs-${{ runner.os }}-${{ hashFiles('src/sandbox/catalog.ts') }}
      # The runner has a kubectl, a helm and a kustomize of its own, and the tests are written for the pinned ones.
      - run: sudo rm -f "$(command -v kubectl)" "$(command -v helm)" "$(command -v kustomize)"
      - run: npm ci && node scripts/download-crds.js "$RUNNER_TEMP/crds"
      - run: PATH="$RUNNER_TEMP/bin:$PATH" UPSTREAM_CRDS="$RUNNER_TEMP/crds" .ci/run
