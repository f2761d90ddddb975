#!/usr/bin/env bash
# standings.tex compiles with pdfLaTeX, whatever the names are, and nothing runs off the page.
# Usage: tests/latex.sh PATH_OF_TOPSEED
set -euo pipefail

topseed=$(realpath "${1:?give the path of a topseed binary}")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

# Three runs of each of these agents on so many tasks.
suite() {
    local tasks=$1 agent task run
    shift
    echo agent,env,run,return
    for agent; do for task in $(seq "$tasks"); do for run in 1 2 3; do
        echo "$agent,DemonAttack_$task-v4,$run,$((RANDOM - 9000))"
    done; done; done
}

RANDOM=1
# shellcheck disable=SC2016
suite 3 Max '50%_&#$' '\input{x}^~' '[Ж]<é>' > names.csv
suite 26 ppo_lr={1..10}e-4_clip=0.{1..5}_entropy=0.01 > wide.csv
suite 4 agent-{1..60} > long.csv
for name in names wide long; do "$topseed" report $name.csv --formats none --out $name &> /dev/null; done
"$topseed" run --game 2048:size=3 --game tictactoe --agent random --agent greedy --games 10 --formats none \
    --history history.csv --label v1 --out played &> /dev/null
"$topseed" report history.csv --formats none --out history &> /dev/null

cat > paper.tex << 'END'
\documentclass{article}
\usepackage[textwidth=18cm,textheight=23cm]{geometry}
\usepackage{booktabs}
\begin{document}
\begin{table*} \centering \input{names/standings.tex} \end{table*}
\begin{center}
\input{wide/standings.tex} \input{long/standings.tex} \input{history/standings.tex}
\input{played/standings.tex} \input{played/tasks/tictactoe/standings.tex}
\end{center}
\end{document}
END
pdflatex -interaction=nonstopmode -halt-on-error paper.tex > paper.out || { tail -20 paper.out; exit 1; }
if grep -E 'Overfull|too large' paper.log; then exit 1; fi
cells=$(cat ./*/standings.tex played/tasks/tictactoe/standings.tex | grep -v '^%' | grep -oF '\pm' | wc -l)
[ "$cells" -gt $((50 * 26)) ]
[ "$(pdftotext paper.pdf - | grep -o ± | wc -l)" -eq "$cells" ]
echo "latex: $cells cells of suites are on the page"
