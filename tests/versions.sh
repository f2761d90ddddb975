#!/usr/bin/env bash
# Runs the commands of each starter's workflow on two pushes. The harmless one must pass. The other
# must fail, though it ruins only a data file or a module, and not in its last commit.
# Usage: tests/versions.sh TOPSEED STARTER...
# `referee` needs a C compiler, `engine` that and Stockfish, and `python` the Python package.
# `package` is the `bot` starter, installed with pip.
set -euo pipefail

root=$(realpath "$(dirname "$0")/..")
PATH=$(dirname "$(realpath "$1")"):$PATH:/usr/games
shift
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export TOPSEED_CACHE=$scratch/cache GITHUB_ENV=$scratch/env GITHUB_STEP_SUMMARY=$scratch/summary
export GITHUB_EVENT_NAME=push DEFAULT_BRANCH=main

commit() { git add --all && git -c user.name=topseed -c user.email=topseed@example.org commit --quiet --message "$1"; }

# Runs the commands of the step whose name starts with the argument.
step() {
  awk -v name="name: $1" 'index($0, name) { found = 1 }
    found && running && !/^          / { exit }
    running { print }
    found && /run: \|/ { running = 1 }' .github/workflows/topseed.yml > "$scratch/step.sh"
  bash -e "$scratch/step.sh"
}

# Arguments: the commit before the push, and the exit code that the check must have.
push() {
  local status=0
  git clean --quiet -dfx reports
  : > "$GITHUB_ENV"
  : > "$GITHUB_STEP_SUMMARY"
  BEFORE=$1 step "Find the version"
  BASE=$(sed 's/^BASE=//' "$GITHUB_ENV") step "No weaker" > "$scratch/log" 2>&1 || status=$?
  if [ "$status" != "$2" ]; then
    cat "$scratch/log"
    echo "the check ended with $status, and not $2" >&2
    return 1
  fi
  step "Show the verdict"
  grep -q "Playing strength: $([ "$2" = 0 ] && echo passed || echo failed)" "$GITHUB_STEP_SUMMARY"
  test -s reports/check/report.html
}

prepare_bot() {
  echo 'AGENT = "montecarlo:playouts=5"' > bots/choice.py
  printf '%s\n' 'import os, choice' 'os.execvp("topseed", ["topseed", "agent", choice.AGENT])' > bots/bot.py
}
ruin_bot() { echo 'AGENT = "random"' > bots/choice.py; }

prepare_referee() {
  cat > bots/bot.c << 'END'
#include <stdio.h>
int main(void) {
  int sign, best, number;
  if (fscanf(fopen("sign.txt", "r"), "%d", &sign) != 1 || scanf("%d", &best) != 1) return 1;
  while (scanf("%d", &number) == 1) if (sign * number > sign * best) best = number;
  return printf("%d\n", best) < 0;
}
END
  echo 1 > sign.txt
  echo /bot >> .gitignore
  sed -i 's|^mine = .*|mine = { kind = "exec", command = "./bot", build = "cc -o bot bots/bot.c" }|' topseed.toml
}
ruin_referee() { echo -1 > sign.txt; }

# Stockfish, searching to the depth in a file.
prepare_engine() {
  cat > engine.c << 'END'
#include <stdio.h>
#include <string.h>
int main(void) {
  static char line[1 << 16];
  int depth;
  FILE *stockfish = popen("stockfish", "w");
  if (fscanf(fopen("depth.txt", "r"), "%d", &depth) != 1) return 1;
  while (fgets(line, sizeof line, stdin)) {
    if (strncmp(line, "go ", 3) == 0) sprintf(line, "go depth %d\n", depth);
    fputs(line, stockfish);
    fflush(stockfish);
  }
  return pclose(stockfish);
}
END
  echo 'engine: engine.c' > Makefile
  echo 4 > depth.txt
  echo /engine >> .gitignore
  # The margin is for a busy machine.
  sed -i 's|^clock = .*|&\ntime_margin = "60s"\nresign = true\ndraw = true|' topseed.toml
}
ruin_engine() { echo 1 > depth.txt; }

prepare_python() {
  echo 'SIGN = 1' > sign.py
  sed -i 's/^from random import Random/&\n\nfrom sign import SIGN/; s/angle + speed > 0/SIGN * (angle + speed) > 0/' agent.py
}
ruin_python() { echo 'SIGN = -1' > sign.py; }

prepare_rust() {
  # Unoptimised and without charts, it compiles quickly.
  export CARGO_PROFILE_RELEASE_OPT_LEVEL=0 CARGO_TARGET_DIR=$scratch/target
  sed -i "s|^topseed = .*|topseed = { path = \"$root\", default-features = false }|" Cargo.toml
  cp "$root/Cargo.lock" .
  cargo update --quiet --workspace
  { echo 'use super::Direction;' && grep '^const ORDER' src/main.rs | sed 's/^/pub /'; } > src/order.rs
  sed -i 's/^const ORDER.*/mod order;\nuse order::ORDER;/' src/main.rs
}
ruin_rust() { sed -i 's/Down, Direction::Left, Direction::Right/Left, Direction::Right, Direction::Up/' src/order.rs; }

# A bot that is a package, which the workflow has installed from the working tree.
prepare_package() {
  mkdir -p src/mybot
  echo 'AGENT = "montecarlo:playouts=5"' > src/mybot/__init__.py
  printf '%s\n' 'import os, mybot' 'os.execvp("topseed", ["topseed", "agent", mybot.AGENT])' > bots/bot.py
  printf '%s\n' '[project]' 'name = "mybot"' 'version = "1"' > pyproject.toml
  printf '%s\n' /.venv/ /build/ '*.egg-info' >> .gitignore
  python3 -m venv .venv
  .venv/bin/pip install --quiet --disable-pip-version-check --editable .
  PATH=$PWD/.venv/bin:$PATH
}
ruin_package() { echo 'AGENT = "random"' > src/mybot/__init__.py; }

for starter in "$@"; do
  topseed init "$scratch/$starter" --starter "${starter/package/bot}" --git https://example.org/topseed.git --rev 0123abc &> /dev/null
  cd "$scratch/$starter"
  git init --quiet --initial-branch main
  echo __pycache__/ >> .gitignore
  "prepare_$starter"
  commit "Start"
  echo "A bot." > README.md
  commit "Describe it"
  push "$(git rev-parse HEAD~1)" 0
  "ruin_$starter"
  commit "Ruin it"
  echo "A better bot." > README.md
  commit "Praise it"
  push "$(git rev-parse HEAD~2)" 1
  echo "ok: the workflow of the $starter starter"
done
