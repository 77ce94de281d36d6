#!/usr/bin/env bash
# Starts a one-node Slurm, runs a config through it and locally, and compares the tables.
# The config is config/quick.yaml, or the file in the variable CONFIG.
# Needs root, on Debian. The daemons live in a private network namespace that has only loopback.
# shellcheck source=scripts/setup.sh
source "$(dirname "$0")/setup.sh"

# Only the namespace's first process goes past this block.
if (($$ != 1)) || [[ ${1:-} != inside ]]; then
    ((EUID == 0)) || { echo "Slurm's daemons need root: sudo $0" >&2 && exit 1; }
    if ! hash slurmctld slurmd sbatch munged ip 2>/dev/null; then
        apt-get update -qq
        apt-get install -qq --no-install-recommends slurmctld slurmd slurm-client munge iproute2
    fi
    work=$(mktemp -d)
    trap 'rm -rf "$work"' EXIT
    chmod 755 "$work"
    # Kept out of .venv, since the plugin queries Slurm whenever Snakemake starts.
    python -m pip install --quiet --no-deps --target "$work/plugins" \
        snakemake-executor-plugin-slurm==2.8.0 snakemake-executor-plugin-slurm-jobstep==0.6.1
    # Every process of the namespace ends with this one.
    unshare --net --uts --pid --mount-proc --kill-child scripts/local_slurm.sh inside "$work"
    exit
fi

work=$2
ip link set lo up
# With 127.0.0.1 alone, the resolver takes IPv4 to be unconfigured.
ip address add 127.0.0.2/8 dev lo
hostname localhost
mkdir "$work/etc" "$work/state" "$work/spool"
# Only this namespace sees the mount, so the machine's own Slurm settings stay as they are.
mount --bind "$work/etc" /etc/slurm
cat >/etc/slurm/slurm.conf <<CONF
ClusterName=local
SlurmctldHost=localhost(127.0.0.1)
SlurmUser=root
AuthInfo=socket=$work/munge.socket
StateSaveLocation=$work/state
SlurmdSpoolDir=$work/spool
SlurmctldPidFile=$work/slurmctld.pid
SlurmdPidFile=$work/slurmd.pid
SlurmctldLogFile=$work/slurmctld.log
SlurmdLogFile=$work/slurmd.log
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU_Memory
SchedulerParameters=batch_sched_delay=0
SlurmdParameters=config_overrides
MinJobAge=3600
NodeName=localhost NodeAddr=127.0.0.1 CPUs=$(nproc) RealMemory=$(($(nproc) * 2000)) State=UNKNOWN
PartitionName=main Nodes=localhost Default=YES State=UP
CONF
echo CgroupPlugin=cgroup/v1 >/etc/slurm/cgroup.conf
mungekey --create --keyfile "$work/munge.key"
munged --force --key-file "$work/munge.key" --socket "$work/munge.socket" \
    --pid-file "$work/munge.pid" --log-file "$work/munge.log" --seed-file "$work/munge.seed"
slurmctld
slurmd
for _ in {1..30}; do
    [[ $(sinfo --noheader --format %T) == idle ]] && break
    sleep 1
done
[[ $(sinfo --noheader --format %T) == idle ]] || { tail "$work"/slurm*.log >&2 && exit 1; }

options=(--configfile "${CONFIG:-config/quick.yaml}" --config proben1_source=packaged --quiet rules)
PYTHONPATH=$work/plugins snakemake "${options[@]}" --directory "$work/cluster" \
    --profile profiles/slurm --slurm-no-account --slurm-status-command squeue \
    --slurm-init-seconds-before-status-checks 2 --seconds-between-status-checks 2
snakemake tables "${options[@]}" --directory "$work/local" --cores all
squeue --noheader --states all --format %T | sort | uniq -c
diff --recursive "$work/local/results/tables" "$work/cluster/results/tables"
echo "The cluster's tables equal the local ones, byte for byte."
