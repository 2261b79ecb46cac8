#!/usr/bin/env bash
# Runs a command beside a real sshd and a real Slurm, with keys of their own.
# The ports are fixed, so it belongs in isolate.sh or in a guest, whose end is
# the servers' end too.
#
# usage: site.sh NODES COMMAND...
#
# The machines node1 to nodeNODES are all this one. Nothing listens on the port
# of the machine "dead". The command finds the site's files in $LAB_SITE.
set -euo pipefail
nodes=$1
shift
servers=${XDG_CACHE_HOME:-$HOME/.cache}/ibverify/lab-servers
[[ -d $servers ]] || { echo "$servers is missing; run ci/setup all" >&2 && exit 2; }
plugins=$(echo "$servers"/usr/lib/*/slurm-wlm)
user=$(id -un)
# Not $TMPDIR, which may be too long for the path of a socket.
site=$(mktemp -d /tmp/lab-XXXXXX)
trap 'rm -rf "$site"' EXIT
export LAB_SITE=$site SLURM_CONF=$site/slurm.conf LD_LIBRARY_PATH=$plugins
export PATH=$servers/usr/bin:$servers/usr/sbin:$PATH
unset SLURM_JOB_ID SLURM_JOBID

# await WHAT COMMAND...
await() {
  until "${@:2}" >"$site/await.log" 2>&1; do
    if ((SECONDS > 600)) || [[ -e $site/stopped ]]; then
      echo "$1 did not come up" >&2
      tail -n 20 "$site"/*.log >&2
      exit 2
    fi
    sleep 0.2
  done
}

# serve NAME COMMAND...
serve() {
  { "${@:2}" || touch "$site/stopped"; } >"$site/$1.log" 2>&1 </dev/null &
}

start_sshd() {
  ssh-keygen -q -t ed25519 -N '' -f "$site/host_key"
  ssh-keygen -q -t ed25519 -N '' -f "$site/user_key"
  echo "site $(<"$site/host_key.pub")" >"$site/known_hosts"
  cat >"$site/sshd_config" <<END
ListenAddress 127.0.0.1:2222
HostKey $site/host_key
AuthorizedKeysFile $site/user_key.pub
AuthenticationMethods publickey
StrictModes no
PidFile none
SetEnv HOME=$site
END
  cat >"$site/ssh_config" <<END
Host dead
  Port 2223
Host *
  HostName 127.0.0.1
  Port 2222
  HostKeyAlias site
  UserKnownHostsFile $site/known_hosts
  IdentityFile $site/user_key
  IdentityAgent none
  KexAlgorithms curve25519-sha256
END
  serve sshd "$servers/usr/sbin/sshd" -D -e -f "$site/sshd_config"
}

start_slurm() {
  mungekey --create --keyfile "$site/munge.key"
  # --force, as only its owner may enter the folder of its socket.
  serve munged munged --foreground --force --socket "$site/munge" --key-file "$site/munge.key" \
    --pid-file "$site/munged.pid" --seed-file "$site/munged.seed"
  cat >"$SLURM_CONF" <<END
ClusterName=lab
SlurmctldHost=localhost(127.0.0.1)
SlurmctldPort=6817
SlurmUser=$user
SlurmdUser=$user
AuthInfo=socket=$site/munge
PluginDir=$plugins
PlugStackConfig=$site/plugstack.conf
StateSaveLocation=$site/state
SlurmctldPidFile=$site/slurmctld.pid
SlurmdSpoolDir=$site/%n
SlurmdPidFile=$site/%n.pid
MailProg=/bin/true
ProctrackType=proctrack/pgid
MessageTimeout=100
ReturnToService=2
SlurmdParameters=config_overrides
NodeName=node[1-$nodes] NodeHostname=localhost NodeAddr=127.0.0.1 Port=[7001-$((7000 + nodes))]
NodeName=dead NodeHostname=localhost NodeAddr=127.0.0.1 Port=7000 State=DOWN
PartitionName=all Nodes=ALL Default=YES OverSubscribe=FORCE:8
END
  # Left to choose, slurmd would ask systemd for a control group. This plugin stays idle.
  echo CgroupPlugin=cgroup/v1 >"$site/cgroup.conf"
  await munged test -S "$site/munge"
  serve slurmctld slurmctld-wlm -D
  for ((n = 1; n <= nodes; n++)); do
    serve "node$n" slurmd-wlm -D -N "node$n" -d "$servers/usr/sbin/slurmstepd-wlm"
  done
}

all_idle() { [[ $(sinfo --noheader --responding --states=idle --format=%D) == "$nodes" ]]; }

start_sshd
start_slurm
await sshd ssh -n -F "$site/ssh_config" -o BatchMode=yes node1 true
await Slurm all_idle
"$@"
