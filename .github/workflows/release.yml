name: Release binaries and wheels

on:
  push:
    tags: ["v*"]

permissions:
  contents: write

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
    defaults:
      run:
        shell: bash
    env:
      TARGET: ${{ matrix.target }}
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - run: rustup update stable && rustup target add "$TARGET"
      - run: cargo install --locked --path . --target "$TARGET" --root dist
      - name: Play a tournament
        if: matrix.target != 'x86_64-apple-darwin'
        run: dist/bin/topseed run configs/tictactoe.toml
      - name: Pack the binary
        run: |
          mkdir packed
          cp README.md LICENSE NOTICE dist/bin
          python .ci/licences.py topseed "$TARGET" > dist/bin/LICENSE-THIRD-PARTY
          tar -czf "packed/topseed-$TARGET.tar.gz" -C dist/bin .
      - name: Build the wheel
        run: |
          python .ci/licences.py topseed-python "$TARGET" > python/LICENSE-THIRD-PARTY
          pipx run maturin build --release --locked --manifest-path python/Cargo.toml --target "$TARGET" --out packed
      - uses: actions/upload-artifact@v6
        with:
          name: ${{ matrix.target }}
          path: packed

  publish:
    needs: build
    runs-on: ubuntu-latest
    steps:
      - uses: actions/download-artifact@v7
        with:
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" ./*.tar.gz ./*.whl --repo "$GITHUB_REPOSITORY" --generate-notes
        env:
          GH_TOKEN: ${{ github.token }}
