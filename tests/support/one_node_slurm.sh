#!/usr/bin/env bash
# Usage, as root: unshare --net --uts tests/support/one_node_slurm.sh
# Runs a Slurm cluster of one node, on a loopback of its own, until standard input ends. When it is
# ready it prints its folder, which has slurm.conf and, in bin/, clients that work from outside.
set -euo pipefail
PATH=$PATH:/usr/sbin:/sbin

if [ "$(readlink /proc/$$/ns/net)" = "$(readlink /proc/$PPID/ns/net)" ]; then
  echo "this would change the machine's network; start it with unshare --net --uts" >&2
  exit 2
fi

home=$(mktemp -d /tmp/slurm.XXXXXX)  # short, since a socket's path has room for 107 bytes
daemons=()
stop() {
  scancel --partition main || true
  for _ in {1..50}; do
    [ -n "$(squeue --noheader)" ] || break
    sleep 0.2
  done
  kill "${daemons[@]}" || true
  wait
  rm -rf "$home"
}
trap stop EXIT

ip link set lo up
ip address add 127.0.0.2/8 dev lo  # or getaddrinfo takes the machine for one without IPv4
hostname localhost

mkdir "$home/state" "$home/spool" "$home/bin"
export SLURM_CONF=$home/slurm.conf
cat >"$SLURM_CONF" <<CONF
ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
SlurmUser=root
AuthInfo=socket=$home/munge
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_min_interval=100000
SlurmdParameters=config_overrides
StateSaveLocation=$home/state
SlurmdSpoolDir=$home/spool
SlurmctldPidFile=$home/slurmctld.pid
SlurmdPidFile=$home/slurmd.pid
NodeName=localhost NodeAddr=127.0.0.1 CPUs=2
PartitionName=main Nodes=ALL Default=YES State=UP
CONF
for client in sbatch squeue scancel scontrol; do
  printf '#!/bin/sh\nexec nsenter --target %s --net --uts %s "$@"\n' \
    $$ "$(command -v $client)" >"$home/bin/$client"
  chmod +x "$home/bin/$client"
done

# Tries a command for up to a minute.
await() {
  for _ in {1..300}; do
    "$@" && return
    sleep 0.2
  done
  cat "$home"/*.log >&2
  return 1
}
is_idle() { [ "$(sinfo --noheader --format %t 2>/dev/null)" = idle ]; }

mungekey --create --keyfile "$home/key"
munged --foreground --force --key-file="$home/key" --socket="$home/munge" \
  --pid-file="$home/munged.pid" --seed-file="$home/seed" &>"$home/munged.log" &
daemons+=($!)
await test -S "$home/munge"
slurmctld -D &>"$home/slurmctld.log" &
daemons+=($!)
slurmd -D -N localhost &>"$home/slurmd.log" &
daemons+=($!)
await is_idle

echo "$home"
cat >/dev/null
