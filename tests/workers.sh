#!/usr/bin/env bash
# Plays jobs on workers, through a real one-node Slurm and a real sshd, and compares them with local ones.
#
# Usage: tests/workers.sh PATH_OF_TOPSEED
# Needs what tests/cluster.sh needs, and Debian's openssh-server and openssh-client.
# shellcheck source=tests/cluster.sh
source "$(dirname "$0")/cluster.sh"

cat > league.toml << 'END'
game = "connect4"
games = 60
move_limit = "10m"

[agents]
bot = { kind = "exec", command = ["sh", "bot.sh", "bot-of-this-test"], env = { TOKEN = "not-on-a-command-line" } }
random = "random"
mcts = "mcts:simulations=20"
END
run=("$topseed" run league.toml --formats none)
check=("$topseed" check league.toml --candidate mcts --baseline bot --json --out verdict --overwrite)

"${run[@]}" --out local > /dev/null
"${check[@]}" > local.json

are_pending() { [ "$(squeue --noheader --states=pending | wc -l)" = "$1" ]; }
# Only this script's processes work in its scratch folder.
commands_here() {
    for process in /proc/[0-9]*; do
        if [ "$(readlink "$process/cwd")" = "$scratch" ]; then tr '\0' ' ' < "$process/cmdline" && echo; fi
    done 2> /dev/null
}
nothing_is_left() { ! grep -qE 'bot-of-this-test|topseed worker' <<< "$(commands_here)"; }
# Usage: exits CODE COMMAND...
exits() {
    local status=0
    "${@:2}" || status=$?
    [ "$status" = "$1" ]
}

start_slurm

# The node has room for two tasks of two cores, so the third starts only when one is cancelled.
hold
"${run[@]}" --out cancelled --slurm 3 --threads 2 --partition test --time 5 > /dev/null 2> cancelled.log &
judge=$!
wait_until are_held 2
wait_until are_pending 1
[[ $(commands_here) != *not-on-a-command-line* ]]
scancel "$(basename "$(find held -type f | head -n 1)")"
wait_until are_held 3
rm hold
wait "$judge"
grep -q 'the worker .Slurm task [123]. was dropped' cancelled.log
cmp local/results.csv cancelled/results.csv
grep -q 'a token of 21 letters' cancelled/logs/bot.log
grep -q 'Slurm task' cancelled/report.md
wait_until queue_is_empty
echo "ok: a cancelled task costs nothing"

"${check[@]}" --slurm 6 --partition test > slurm.json
cmp local.json slurm.json
wait_until queue_is_empty
echo "ok: a check gives the same verdict, and leaves no task waiting"

exits 2 "${run[@]}" --out refused --slurm 2 --partition none 2> refused.log
grep -qi 'invalid partition' refused.log
for ending in TERM:130 KILL:137; do
    hold
    "${run[@]}" --out ended --overwrite --slurm 6 --partition test &> ended.log &
    judge=$!
    wait_until are_held 4
    wait_until are_pending 2
    kill -s "${ending%:*}" "$judge"
    exits "${ending#*:}" wait "$judge"
    wait_until queue_is_empty
    wait_until nothing_is_left
done
rm hold
"${run[@]}" --out ended --resume --slurm 2 --partition test > /dev/null
cmp local/results.csv ended/results.csv
echo "ok: a signal or a kill leaves no job and no process"

# sshd listens only on this private network's loopback, and knows only the key that is made here.
mkdir -p ssh /run/sshd
for key in host user; do ssh-keygen -q -t ed25519 -N '' -f "ssh/$key"; done
cat > ssh/sshd_config << END
ListenAddress 127.0.0.1:2222
HostKey $scratch/ssh/host
AuthorizedKeysFile $scratch/ssh/user.pub
PidFile none
StrictModes no
PasswordAuthentication no
KbdInteractiveAuthentication no
END
echo "[127.0.0.1]:2222 $(cat ssh/host.pub)" > ssh/known_hosts
cat > ssh/config << END
Host closed
    Port 2223
Host *
    HostName 127.0.0.1
    Port 2222
    IdentityFile $scratch/ssh/user
    IdentitiesOnly yes
    IdentityAgent none
    UserKnownHostsFile $scratch/ssh/known_hosts
END
/usr/sbin/sshd -D -e -f "$scratch/ssh/sshd_config" &> sshd.log &
daemons+=($!)
wait_until grep -q 'Server listening' sshd.log
boxes=(--worker "ssh -F ssh/config one" --worker "ssh -F ssh/config two" --threads 1)
closed=(--worker "ssh -F ssh/config closed")

# ssh hands the path to a shell, which must not split it.
mkdir "my tools"
cp "$topseed" "my tools/topseed"
"my tools/topseed" run league.toml --formats none --out remote "${boxes[@]}" "${closed[@]}" > /dev/null
cmp local/results.csv remote/results.csv
grep -q 'a token of 21 letters' remote/logs/bot.log
"${check[@]}" "${boxes[@]}" > ssh.json
cmp local.json ssh.json
exits 2 "${run[@]}" --out refused "${closed[@]}" 2> refused.log
grep -q 'Connection refused' refused.log
hold
"${run[@]}" --out killed "${boxes[@]}" &> killed.log &
judge=$!
wait_until are_held 2
kill -s KILL "$judge"
wait_until nothing_is_left
echo "ok: ssh"
