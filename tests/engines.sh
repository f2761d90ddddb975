#!/usr/bin/env bash
# Plays real UCI engines: Debian's stockfish and ethereal-chess.
# Usage: tests/engines.sh PATH_OF_TOPSEED
set -euo pipefail

topseed=$(realpath "${1:?give the path of a topseed binary}")
export PATH=$PATH:/usr/games
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

# Arguments: a run folder and its number of games.
played_cleanly() {
  [ "$(grep -c ',over,' "$1/results.csv")" = "$2" ]
  [ "$(grep -c '^\[Result ' "$1/games.pgn")" = "$2" ]
}

# Argument: a run folder. Prints its PGN, with evals and depths, on one line.
without_times() {
  tr '\n' ' ' < "$1/games.pgn" | sed -E 's/ [0-9.]+s\}/}/g'
}

# Argument: a report's folder.
standings() {
  python3 -c 'import json, sys
for row in json.load(sys.stdin)["standings"]:
    print(*(row[key] for key in ("agent", "elo", "low", "high", "wins", "draws", "losses")))' < "$1/summary.json"
}

"$topseed" probe uci:stockfish,depth=2 --games 2
"$topseed" probe uci:ethereal-chess,depth=2 --games 2

cat > book.pgn <<'END'
1. e4 e5 2. Nf3 Nc6 *
1. e4 c5 2. Nf3 *
1. d4 d5 2. c4 e6 *
1. d4 Nf6 2. c4 g6 3. Nc3 *
1. c4 e5 *
END
cat > depth.toml <<'END'
game = "chess"
book = "book.pgn"
games = 10
resign = true
draw = true

[agents]
stockfish = { kind = "uci", command = "stockfish", depth = [1, 3], options = { Hash = 1 } }
ethereal = { kind = "uci", command = "ethereal-chess", depth = 3 }
END
"$topseed" run depth.toml --out two --threads 2
"$topseed" run depth.toml --out one --threads 1 > /dev/null
played_cleanly two 30
cmp <(without_times one) <(without_times two)
grep -qE '\{[+-][0-9.]+/3 [0-9.]+s\}' two/games.pgn
"$topseed" report two/games.pgn --out read > /dev/null
standings two > played.txt
standings read | cmp - played.txt

"$topseed" run --game chess:chess960=true --games 4 --out shuffled \
  --agent stockfish=uci:stockfish,nodes=500 --agent ethereal=uci:ethereal-chess,depth=3
played_cleanly shuffled 4

# The SPRT of the manual, between depths that are far apart.
echo "rnbqkbnr/pppppppp/8/8/4P3/8/PPPP1PPP/RNBQKBNR b KQkq -" > e4.epd
"$topseed" check --game chess --book e4.epd --openings 3 --resign --draw \
  --candidate dev=uci:stockfish,depth=5,option.Hash=1 --baseline base=uci:stockfish,depth=1,option.Hash=1 \
  --bounds=0,50 --elo-model normalized --forfeits count --out sprt
test -s sprt/games.pgn

# The starter project, on its clock. The margin is for a busy machine.
"$topseed" init --starter engine
printf 'engine:\n\tln -s %s engine\n' "$(command -v ethereal-chess)" > Makefile
"$topseed" run topseed.toml --games 2 --time-margin 5s --resign --draw --out clocked
played_cleanly clocked 2

status=0
"$topseed" run --game chess --agent uci:stockfish,option.Hsh=1 --agent random 2> error.txt || status=$?
[ "$status" = 2 ]
grep -q 'did you mean .Hash' error.txt
echo "The engines play."
