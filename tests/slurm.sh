#!/usr/bin/env bash
# Runs a tournament on a real one-node Slurm, cancels a task midway, submits again, and compares
# the results with a local run's.
#
# Usage: tests/slurm.sh PATH_OF_TOPSEED
# Needs what tests/cluster.sh needs.
# shellcheck source=tests/cluster.sh
source "$(dirname "$0")/cluster.sh"

cat > league.toml << 'EOF'
game = "connect4"
games = 60
move_limit = "10m"

[agents]
bot = "exec:sh bot.sh"
random = "random"
mcts = "mcts:simulations=20"
EOF
out="the league"
submit() { "$topseed" submit league.toml --shards 3 --out "$out" --partition test --time 5 "$@"; }

"$topseed" run league.toml --out local > /dev/null
start_slurm

hold 2
submitted=$(submit)
echo "$submitted"
array=$(sed -n 's/^Job array \([0-9]*\) .*/\1/p' <<< "$submitted")
wait_until are_held 1
[[ $(submit 2>&1) == *"still in the queue"* ]]
scancel "${array}_2"
wait_until queue_is_empty
[ "$(state_of "${array}_2")" = CANCELLED ]
grep -q 'with --overwrite: --shard 2/3$' "$out"/slurm/*_merge.log
[ "$(grep -c forfeit "$out/results.csv")" = 0 ]

rm hold2
submitted=$(submit)
echo "$submitted"
grep -q 'the shards 2 of 3' <<< "$submitted"
wait_until queue_is_empty
grep -q '^Resuming: [1-9]' "$out"/slurm/*_2.log
cmp local/results.csv "$out/results.csv"
[[ $(submit) == "Nothing is missing"* ]]

# sbatch's own options: a throttle is for the array, and a wait for the merge.
out=throttled
submitted=$(submit -- --array=1-3%2 --quiet --wait)
cmp local/results.csv "$out/results.csv"
array=$(sed -n 's/^Job array \([0-9]*\) .*/\1/p' <<< "$submitted")
[[ $(scontrol show job "$array") == *ArrayTaskThrottle=2* ]]
merge_logs=("$out"/slurm/*_merge.log)
((${#merge_logs[@]} == 1))
echo "Slurm gave the same results as a local run."
