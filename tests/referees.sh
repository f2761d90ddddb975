#!/usr/bin/env bash
# Puts the example referees through `run`, `--resume` and `check`. Needs python3.
# Usage: tests/referees.sh PATH_OF_TOPSEED
set -euo pipefail

topseed=$(realpath "${1:?give the path of a topseed binary}")
examples=$(realpath "$(dirname "$0")/../examples/referee")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

# Arguments: the example, its stronger agent and its weaker one.
try() {
    local config=$examples/$1/topseed.toml status=0
    "$topseed" run "$config" --out "$1-whole"
    grep -q "^1,$2," "$1-whole/standings.csv"
    [ "$(grep -c forfeit "$1-whole/results.csv")" = 0 ]

    "$topseed" run "$config" --out "$1-grown" --games 4 > /dev/null
    "$topseed" run "$config" --out "$1-grown" --resume > /dev/null
    cmp "$1-whole/results.csv" "$1-grown/results.csv"

    "$topseed" check "$config"
    # With the roles swapped, the gate must fail.
    cp -r "$examples/$1" "$1-swapped"
    sed -e "s/^candidate = .*/candidate = \"$3\"/" -e "s/^baseline = .*/baseline = \"$2\"/" \
        "$config" > "$1-swapped/topseed.toml"
    "$topseed" check "$1-swapped/topseed.toml" || status=$?
    [ "$status" = 1 ]
}

try duel greedy lefty
try solo nearest eastward

# A solution and then a scorer. The command that `replay` prints gives the stored score.
cp -r "$examples/knapsack" .
"$topseed" run knapsack/topseed.toml --out answers
grep -q '^1,ratio,' answers/standings.csv
[ "$(bash -c "$("$topseed" replay answers 0)")" = "Score = $(sed -n 2p answers/results.csv | cut -d, -f4)" ]
echo "The example referees work."
