name: Playing strength

on: [push, pull_request]

env:
  # topseed is not published in any registry, so it is built from this repository and revision.
  TOPSEED_GIT: "{git}"
  TOPSEED_REV: "{rev}"

jobs:
  check:
    runs-on: ubuntu-latest
    steps:
      - if: env.TOPSEED_GIT == '' || env.TOPSEED_REV == ''
        run: |
          echo "::error::Set TOPSEED_GIT and TOPSEED_REV in .github/workflows/topseed.yml"
          exit 1
      - uses: actions/checkout@v6
        with:
          fetch-depth: 2
      - id: cache
        uses: actions/cache@v5
        with:
          path: ~/topseed
          key: topseed-{starter}-${{ runner.os }}-${{ env.TOPSEED_REV }}
      - if: steps.cache.outputs.cache-hit != 'true'
        run: |
          {install}
      - run: echo ~/topseed/bin >> "$GITHUB_PATH"
      # In a pull request, the commit before is the tip of the base branch.
      - run: git worktree add base "$(git rev-parse --quiet --verify HEAD^ || git rev-parse HEAD)"
      - name: No weaker than the commit before
        if: hashFiles('base/{main_file}') != ''
        run: |
          {check}
      - if: failure()
        uses: actions/upload-artifact@v6
        with:
          name: games
          path: reports
