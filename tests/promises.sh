#!/usr/bin/env bash
# Checks what the releases promised. The last one's manual runs against today's build, every
# release's flags and config keys still exist, and what each of them stores opens and resumes.
# tests/python.sh runs the manual's Python. Usage: tests/promises.sh TOPSEED
set -euo pipefail

first=e13dff4
last=f575e69
new=$(realpath "$1")
root=$(realpath "$(dirname "$0")/..")
export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-$root/target}
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

if ! git -C "$root" cat-file -e "$first" 2> /dev/null; then
  echo "skipped: this clone lacks the history, and so commit $first"
  exit
fi

# Usage: keeps WHAT LISTER [ARGUMENT]. Fails if a line that is listed of the release is missing now.
keeps() {
  local lost
  "$2" "$old" "${@:3}" | sort -u > old.txt
  "$2" "$new" "${@:3}" | sort -u > new.txt
  lost=$(comm -23 old.txt new.txt)
  if [ ! -s old.txt ] || [ -n "$lost" ]; then
    echo "$1 of the release are gone: $lost" >&2
    exit 1
  fi
}
commands() { "$1" --help | awk '/^Commands:/ { inside = 1; next } /^$/ { inside = 0 } inside && /^  [a-z]/ && $1 != "help" { print $1 }'; }
flags() { "$1" "$2" --help | grep -oE '^ +(-., )?--[a-z-]+' | grep -oE -- '--[a-z-]+'; }
keys() {
  "$1" schema | python3 -c '
import json, sys
json.load(sys.stdin, object_hook=lambda table: print(*table.get("properties", []), sep="\n") or table)' | grep .
}
# Shows a command's output only if it fails.
quietly() { "$@" > log 2>&1 || { echo "failed: $*"; cat log; exit 1; }; }
# Usage: holds STORED NOW. Fails if a game of the first results.csv is not in the second.
holds() { test -z "$(comm -23 <(cut -d, -f2- "$1" | sort) <(cut -d, -f2- "$2" | sort))"; }

# Unoptimised, a release compiles quickly and shares most dependencies with the tests.
quick=(--config 'profile.dev.package."*".opt-level=0')
for crate in topseed topseed-games topseed-agents; do quick+=(--config "profile.dev.package.$crate.opt-level=0"); done

for release in $first $last; do
  mkdir -p "$scratch/$release/source"
  cd "$scratch/$release"
  git -C "$root" archive "$release" | tar -x -C source
  cargo install --quiet --locked --debug "${quick[@]}" --path source --root .
  old=$PWD/bin/topseed

  keeps "These commands" commands
  for command in $(commands "$old"); do keeps "These flags of $command" flags "$command"; done
  keeps "These config keys" keys
  for config in source/configs/*.toml; do
    quietly "$new" run "$config" --games 2 --max-moves 20 --formats none --out config --overwrite
  done

  for game in 2048 tictactoe tictactoe:battle=true connect4 tetris swiftris rotatris; do
    run=(run --game "$game" --agent random --agent greedy --agent mcts:simulations=10 --max-moves 40)
    quietly "$old" "${run[@]}" --games 4 --out "grown-$game"
    quietly "$new" run --resume --out "grown-$game" --games 6 --formats none
    quietly "$old" "${run[@]}" --games 6 --out "whole-$game"
    cmp "whole-$game/results.csv" "grown-$game/results.csv"
    quietly "$new" replay "whole-$game" 0
  done

  printf 'game = "2048:size=3"\ngames = 40\nagents = ["greedy"]\n' > check.toml
  quietly "$old" check check.toml --against baseline --update
  quietly "$new" check check.toml --against baseline
  echo "ok: the flags, config keys, configs, runs and baselines of $release"
done

# What only the last release could store.
pair=(--agent random --agent mcts:simulations=10 --formats none)
quietly "$old" run --game connect4 --game 2048:size=3 "${pair[@]}" --games 4 --out suite
quietly "$new" run --resume --out suite --games 6 --formats none
quietly "$old" run --game connect4 --game 2048:size=3 "${pair[@]}" --games 6 --out whole-suite
for task in suite/tasks/*; do cmp "$task/results.csv" "whole-$task/results.csv"; done

quietly "$old" run --game connect4 "${pair[@]}" --agent greedy --budget 20 --out league
cp league/results.csv league.csv
quietly "$new" run --resume --out league --budget 20 --formats none
holds league.csv league/results.csv
test "$(wc -l < league/results.csv)" = 41

tune=(tune source/configs/tune-connect4.toml --agent uct --budget 200 --out tuning --json)
best() { python3 -c 'import json, sys; print(json.load(sys.stdin)["best"])'; }
test "$("$old" "${tune[@]}" 2> /dev/null | best)" = "$("$new" "${tune[@]}" --resume 2> /dev/null | best)"

check=(check --game connect4 --candidate mcts:simulations=20 --baseline random --out check)
quietly "$old" "${check[@]}" --max-games 20 --inconclusive pass
cp check/results.csv check.csv
quietly "$new" "${check[@]}" --resume
holds check.csv check/results.csv

quietly "$old" run --game connect4 "${pair[@]}" --games 20 --out point-1 --history history.csv --label one
quietly "$new" run --game connect4 "${pair[@]}" --games 20 --out point-2 --history history.csv --label two
quietly "$new" report history.csv
grep -q one log
grep -q two log

quietly "$old" train 2048 --games 20 --out small.weights
learned=(run --game 2048 --agent "greedy:eval=ntuple,weights=small.weights" --games 4 --formats none)
quietly "$old" "${learned[@]}" --out learned-then
quietly "$new" "${learned[@]}" --out learned-now
cmp learned-then/results.csv learned-now/results.csv
echo "ok: the suites, leagues, tunings, checks, histories and weights of $last"

"$root/tests/docs.sh" "$new" source
