#!/usr/bin/env bash
# Runs a command as the ordinary user "lab", with a loopback network and a
# process table of its own. No one else can reach the servers that it starts,
# their ports are always free, and none of them outlives it.
#
# usage: isolate.sh COMMAND...
set -euo pipefail
PATH=$PATH:/usr/sbin:/sbin

if (($$ != 1)); then
  exec unshare --map-root-user --net --pid --mount-proc --kill-child "$0" "$@"
fi

ip link set lo up
# Slurm resolves no name on a machine whose only address is 127.0.0.1.
ip address add 127.0.0.2/8 dev lo

# As root, sshd and slurmd would change groups, which a user namespace forbids.
accounts=$(mktemp -d)
trap 'rm -rf "$accounts"' EXIT
printf '%s\n' "root:*:0:0::/:/bin/sh" "lab:*:1000:1000::$accounts:/bin/sh" >"$accounts/passwd"
printf '%s\n' "root:*:0:" "lab:*:1000:" >"$accounts/group"
mount --bind "$accounts/passwd" /etc/passwd
mount --bind "$accounts/group" /etc/group
unshare --map-user=1000 --map-group=1000 "$@"
