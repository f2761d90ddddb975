name: Playing strength

on: [push, pull_request]

permissions:
  contents: read
  pull-requests: write

env:
  # topseed is not published in any registry, so it is built from this repository and revision.
  TOPSEED_GIT: "{git}"
  TOPSEED_REV: "{rev}"

jobs:
  check:
    if: ${{ !github.event.deleted }}
    runs-on: ubuntu-latest
    steps:
      - if: env.TOPSEED_GIT == '' || env.TOPSEED_REV == ''
        run: |
          echo "::error::Set TOPSEED_GIT and TOPSEED_REV in .github/workflows/topseed.yml"
          exit 1
      - uses: actions/checkout@v6
        with:
          fetch-depth: 0
          submodules: recursive
      - id: cache
        uses: actions/cache@v5
        with:
          path: ~/topseed
          key: topseed-{starter}-${{ runner.os }}-${{ env.TOPSEED_REV }}
      - if: steps.cache.outputs.cache-hit != 'true'
        run: |
          {install}
      - run: |
          {enable}
      - name: Find the version to compare with
        env:
          # The base of a pull request, or else the branch as it was before this push.
          BEFORE: ${{ github.event.pull_request.base.sha || github.event.before }}
          DEFAULT_BRANCH: ${{ github.event.repository.default_branch }}
        run: |
          if [ "${GITHUB_EVENT_NAME:-}" = pull_request ] && git rev-parse --quiet --verify HEAD^2 > /dev/null; then
            # This is the pull request merged into its base as that is now.
            BEFORE=$(git rev-parse HEAD^1)
          fi
          # After a forced push, only the server still has it. A new branch has no such commit.
          git cat-file -e "$BEFORE^{commit}" 2> /dev/null || git fetch --quiet origin "$BEFORE" 2> /dev/null ||
            BEFORE=$(git merge-base HEAD "origin/$DEFAULT_BRANCH" | grep -vx "$(git rev-parse HEAD)" || true)
          # If the agent is newer than that, its first version stands in.
          if [ -z "$BEFORE" ] || ! git cat-file -e "$BEFORE:{main_file}" 2> /dev/null; then
            BEFORE=$(git rev-list --first-parent HEAD -- {main_file} | tail -n 1)
          fi
          echo "BASE=$BEFORE" >> "$GITHUB_ENV"
      - name: No weaker than that version
        run: |
          {check}
      - name: Show the verdict
        if: ${{ !cancelled() && hashFiles('reports/verdict.md') != '' }}
        run: |
          cat reports/verdict.md >> "$GITHUB_STEP_SUMMARY"
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v6
        with:
          name: report
          path: reports
      - name: Comment on the pull request
        # A pull request from a fork may not write to this repository.
        if: ${{ !cancelled() && hashFiles('reports/verdict.md') != '' && github.event.pull_request.head.repo.full_name == github.repository }}
        continue-on-error: true
        env:
          GH_TOKEN: ${{ github.token }}
          NUMBER: ${{ github.event.pull_request.number }}
        run: |
          mark='<!-- topseed -->'
          issues="repos/$GITHUB_REPOSITORY/issues"
          { echo "$mark"; cat reports/verdict.md; } > reports/comment.md
          own=".[] | select(.user.type == \"Bot\" and (.body | startswith(\"$mark\"))) | .id"
          id=$(gh api --paginate "$issues/$NUMBER/comments" --jq "$own" | tail -n 1)
          if [ -n "$id" ]; then
            gh api --silent --method PATCH "$issues/comments/$id" --field body=@reports/comment.md
          else
            gh api --silent "$issues/$NUMBER/comments" --field body=@reports/comment.md
          fi
