#!/usr/bin/env bash
# Runs a tournament on a real one-node Slurm, cancels a task midway, submits again, and compares
# the results with a local run's.
#
# Usage: tests/slurm.sh PATH_OF_TOPSEED
# Needs root, and Debian's slurmctld, slurmd, slurm-client, munge and iproute2.
set -euo pipefail

topseed=$(realpath "${1:?give the path of a topseed binary}")

# Slurm listens on every address that it finds, so it gets a network with nothing but loopback.
if [ "${2:-}" != isolated ]; then
    exec unshare --net bash "$0" "$topseed" isolated
fi
ip link set lo up
ip address add 127.0.0.2/8 dev lo # With only 127.0.0.1, Slurm's address lookups fail.

scratch=$(mktemp -d)
chmod 755 "$scratch" # munged insists that its socket can be reached.
cd "$scratch"
export SLURM_CONF=$scratch/slurm.conf
daemons=()

wait_until() {
    local deadline=$((SECONDS + 60))
    until "$@"; do
        if ((SECONDS > deadline)); then
            echo "gave up waiting until: $*" >&2
            return 1
        fi
        sleep 0.1
    done
}

node_is_idle() { [ "$(sinfo --noheader --format=%t)" = idle ]; }
queue_is_empty() { [ -z "$(squeue --noheader)" ]; }
state_of() { squeue --noheader --states=all --jobs="$1" --format=%T; }

clean_up() {
    local status=$?
    set +e
    if ((status != 0)); then
        tail -n 20 ./*.log ./*/slurm/*.log >&2
    fi
    if ((${#daemons[@]} == 3)); then
        scancel --partition=test
        wait_until queue_is_empty
    fi
    kill "${daemons[@]}"
    wait
    rm -rf "$scratch"
}
trap clean_up EXIT

start_slurm() {
    mkdir state spool
    # `config_overrides` makes Slurm believe in four CPUs, so all tasks run at once on any host.
    cat > "$SLURM_CONF" << EOF
ClusterName=topseed
SlurmUser=root
SlurmctldHost=localhost(127.0.0.1)
SlurmctldPidFile=$scratch/slurmctld.pid
StateSaveLocation=$scratch/state
SlurmdPidFile=$scratch/slurmd.pid
SlurmdSpoolDir=$scratch/spool
SlurmdParameters=config_overrides
AuthInfo=socket=$scratch/munge.socket
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
MailProg=/bin/true
NodeName=node NodeAddr=127.0.0.1 CPUs=4
PartitionName=test Nodes=node
EOF
    mungekey --create --keyfile="$scratch/munge.key"
    munged --foreground --origin=127.0.0.1 --socket="$scratch/munge.socket" \
        --key-file="$scratch/munge.key" --pid-file="$scratch/munge.pid" \
        --seed-file="$scratch/munge.seed" &> munged.log &
    daemons+=($!)
    wait_until test -S munge.socket
    slurmctld -D &> slurmctld.log &
    daemons+=($!)
    slurmd -D -N node &> slurmd.log &
    daemons+=($!)
    wait_until node_is_idle
}

# In task 2, this bot stalls in its third game for as long as the file `stall` exists.
cat > bot.sh << 'EOF'
games=0
while read -r message; do
    case $message in
    *'"start"'*)
        games=$((games + 1))
        echo '{"ready":true}'
        ;;
    *'"move"'*)
        while [ "${SLURM_ARRAY_TASK_ID:-}" = 2 ] && [ $games = 3 ] && [ -e stall ]; do
            touch stalled
            sleep 1
        done
        legal=${message#*'"legal":["'}
        echo "{\"move\":\"${legal%%'"'*}\"}"
        ;;
    esac
done
EOF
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

touch stall
submitted=$(submit)
echo "$submitted"
array=$(sed -n 's/^Job array \([0-9]*\) .*/\1/p' <<< "$submitted")
wait_until test -e stalled
[[ $(submit 2>&1) == *"still in the queue"* ]]
scancel "${array}_2"
wait_until queue_is_empty
[ "$(state_of "${array}_2")" = CANCELLED ]
grep -q 'with --overwrite: --shard 2/3$' "$out"/slurm/*_merge.log
[ "$(grep -c forfeit "$out/results.csv")" = 0 ]

rm stall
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
