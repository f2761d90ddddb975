# shellcheck shell=bash
# Sourced by a script whose argument is the path of topseed. It moves that script into a private
# network and a scratch folder, where `start_slurm` starts a real one-node Slurm.
#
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

# While the file `hold` exists, or `holdN` in task N of an array, this bot stays in its third game,
# and says where it is.
cat > bot.sh << 'END'
echo "the bot has started with a token of ${#TOKEN} letters" >&2
games=0
while read -r message; do
    case $message in
    *'"start"'*)
        games=$((games + 1))
        echo '{"ready":true}'
        ;;
    *'"move"'*)
        while [ $games = 3 ] && [ -e "hold${SLURM_ARRAY_TASK_ID:-}" ]; do
            touch "held/${SLURM_JOB_ID:-$$}"
            sleep 0.1
        done
        legal=${message#*'"legal":["'}
        echo "{\"move\":\"${legal%%'"'*}\"}"
        ;;
    esac
done
END
# shellcheck disable=SC2120 # The task's number is optional.
hold() { rm -rf held && mkdir held && touch "hold${1:-}"; }
are_held() { [ "$(find held -type f | wc -l)" -ge "$1" ]; }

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
    if ((${#daemons[@]} >= 3)); then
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
