#!/usr/bin/env bash
# Builds the first release, and checks that what worked with it still does: its Rust API, flags,
# config keys and stored runs. Usage: tests/promises.sh TOPSEED, with cargo-semver-checks on PATH.
set -euo pipefail

release=e13dff4
new=$(realpath "$1")
root=$(realpath "$(dirname "$0")/..")
export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-$root/target}
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

if ! git -C "$root" cat-file -e "$release" 2> /dev/null; then
  echo "skipped: this clone lacks the history, and so commit $release"
  exit
fi
mkdir release
git -C "$root" archive "$release" | tar -x -C release
# Unoptimised, it compiles quickly and shares most dependencies with the tests.
quick=(--config 'profile.dev.package."*".opt-level=0')
for crate in topseed topseed-games topseed-agents; do quick+=(--config "profile.dev.package.$crate.opt-level=0"); done
cargo install --quiet --locked --debug "${quick[@]}" --path release --root old
old=$scratch/old/bin/topseed

# Only rustdoc is let off the stable channel, since cargo would build everything again.
printf '#!/bin/sh\nRUSTC_BOOTSTRAP=1 exec rustdoc "$@" -Z unstable-options --output-format json --document-private-items --document-hidden-items\n' > rustdoc
chmod +x rustdoc
describe() {
  RUSTDOC=$scratch/rustdoc cargo doc --quiet --locked --no-deps --lib "${quick[@]}" --manifest-path "$1/Cargo.toml"
  mkdir "$2"
  mv "$CARGO_TARGET_DIR"/doc/*.json "$2"
}
describe release old-api
describe "$root" new-api
for crate in topseed topseed_games topseed_agents; do
  cargo semver-checks --release-type minor --baseline-rustdoc "old-api/$crate.json" --current-rustdoc "new-api/$crate.json"
done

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
keeps "These commands" commands
for command in $(commands "$old"); do keeps "These flags of $command" flags "$command"; done
keeps "These config keys" keys
echo "ok: commands, flags and config keys"

# Shows a command's output only if it fails.
quietly() { "$@" > log 2>&1 || { cat log; exit 1; }; }
for config in release/configs/*.toml; do
  quietly "$new" run "$config" --games 2 --max-moves 20 --formats none --out config --overwrite
done
echo "ok: configs"

for game in 2048 tictactoe tictactoe:battle=true connect4 tetris swiftris rotatris; do
  run=(run --game "$game" --agent random --agent greedy --agent mcts:simulations=10 --max-moves 40)
  quietly "$old" "${run[@]}" --games 4 --out grown --overwrite
  quietly "$new" run --resume --out grown --games 6
  quietly "$old" "${run[@]}" --games 6 --out whole --overwrite
  cmp whole/results.csv grown/results.csv
  quietly "$new" replay whole 0
  quietly "$new" "${run[@]}" --games 6 --out fresh --overwrite --formats none
  quietly "$old" report fresh
done
echo "ok: each build reads and continues the other's runs"
