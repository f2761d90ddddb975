# A GitHub workflow that plays a run in four shards, and merges them.
# Fill in the repository that you got topseed from, and a commit.
on: workflow_dispatch

env:
  TOPSEED_GIT: https://example.org/topseed.git
  TOPSEED_REV: "0123abcd"

jobs:
  play:
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    steps:
      - uses: actions/checkout@v6
      - id: cache
        uses: actions/cache@v5
        with:
          path: ~/topseed
          key: topseed-${{ runner.os }}-${{ env.TOPSEED_REV }}
      - if: steps.cache.outputs.cache-hit != 'true'
        run: cargo install --locked --root ~/topseed --git "$TOPSEED_GIT" --rev "$TOPSEED_REV" topseed
      - run: ~/topseed/bin/topseed run topseed.toml --shard ${{ matrix.shard }}/4 --out part
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v6
        with:
          name: shard-${{ matrix.shard }}
          path: part
  merge:
    needs: play
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    steps:
      - id: cache
        uses: actions/cache@v5
        with:
          path: ~/topseed
          key: topseed-${{ runner.os }}-${{ env.TOPSEED_REV }}
      - if: steps.cache.outputs.cache-hit != 'true'
        run: cargo install --locked --root ~/topseed --git "$TOPSEED_GIT" --rev "$TOPSEED_REV" topseed
      - uses: actions/download-artifact@v7
        with:
          pattern: shard-*
          path: parts
      - run: ~/topseed/bin/topseed merge parts --out merged
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v6
        with:
          name: merged
          path: merged
