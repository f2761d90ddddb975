name: Release binaries and wheels

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    strategy:
      matrix:
        include:
          - { os: ubuntu-24.04, target: x86_64-unknown-linux-gnu }
          - { os: macos-latest, target: aarch64-apple-darwin }
          - { os: macos-latest, target: x86_64-apple-darwin }
          - { os: windows-latest, target: x86_64-pc-windows-msvc }
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - run: rustup update stable && rustup target add ${{ matrix.target }}
      - run: .ci/pack ${{ matrix.target }} packed
      - uses: actions/upload-artifact@v6
        with:
          name: ${{ matrix.target }}
          path: packed

  # Each artifact is installed and run away from its source. Linux's runs under glibc 2.28, as on RHEL 8.
  try:
    needs: build
    strategy:
      matrix:
        include:
          - os: ubuntu-24.04
            target: x86_64-unknown-linux-gnu
            container: quay.io/pypa/manylinux_2_28_x86_64
            python: python3.10
          - { os: macos-latest, target: aarch64-apple-darwin, python: python3 }
          - { os: macos-15-intel, target: x86_64-apple-darwin, python: python3 }
          - { os: windows-latest, target: x86_64-pc-windows-msvc, python: python }
    runs-on: ${{ matrix.os }}
    container: ${{ matrix.container }}
    steps:
      - uses: actions/download-artifact@v7
        with:
          name: ${{ matrix.target }}
      - name: Run the binary
        run: |
          tar -xzf topseed-*.tar.gz
          ./topseed run --game tictactoe --agent random --agent mcts --games 20 --out from-binary
          test -s from-binary/charts/ratings.png
      - name: Run the wheel in a virtual environment
        run: |
          ${{ matrix.python }} -m venv venv
          PATH=$PWD/venv/bin:$PWD/venv/Scripts:$PATH
          python -m pip install ./*.whl
          python -c '
          import topseed as ts
          print(ts.run("tictactoe", {"first": lambda state, legal, rng: legal[0], "random": ts.random}, games=20))'

  publish:
    needs: try
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v7
        with:
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" ./*.tar.gz ./*.whl --repo "$GITHUB_REPOSITORY" --generate-notes
        env:
          GH_TOKEN: ${{ github.token }}
