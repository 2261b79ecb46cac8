#!/bin/busybox sh
# shellcheck shell=dash
# The guest's first process. It lays a writable layer over the host's files,
# wires two Soft-RoCE devices together, and then runs jobs for the host.
# A failure ends it, which ends the guest.
set -e
/bin/busybox mkdir -p /sbin /usr/bin /usr/sbin /proc /sys /dev /host /layer /guest /jobs /groups /lib
/bin/busybox mount -t proc proc /proc
/bin/busybox ln -s /bin/busybox /sbin/modprobe
mount -t devtmpfs dev /dev

mount_files() {
  for module in /modules/*; do insmod "$module"; done
  local p9=trans=virtio,version=9p2000.L,msize=512000
  mount -t 9p -o "$p9,ro,cache=loose" host /host
  mount -t 9p -o "$p9" jobs /jobs
  mount -t tmpfs layer /layer
  mkdir /layer/upper /layer/work
  mount -t overlay -o lowerdir=/host,upperdir=/layer/upper,workdir=/layer/work root /guest
  mount -t proc proc /guest/proc
  mount -t sysfs sys /guest/sys
  mount -t devtmpfs dev /guest/dev
  mkdir -p /dev/pts /dev/shm /guest/run
  mount -t devpts pts /guest/dev/pts
  mount -t tmpfs shm /guest/dev/shm
  mount -t tmpfs run /guest/run
  ln -s /proc/self/fd /dev/fd
  mount -t cgroup2 groups /groups
  ln -s "/host$(cat /kernel)/lib/modules" /lib/modules
}

in_guest() { chroot /guest /usr/bin/env PATH=/usr/sbin:/usr/bin:/sbin:/bin "$@"; }

# Soft-RoCE works in the first network namespace only, so both addresses are
# local to one stack. A packet for the other end must still cross the cable:
# it counts as local only once it has come in through that end.
wire_end() {
  local end=$1 own=$(($1 + 1)) far=$((2 - $1))
  cat <<END
address add 192.0.2.$own/24 dev veth$end
link set veth$end up
neighbour add 192.0.2.$far lladdr 02:00:00:00:00:0$far dev veth$end
route add 192.0.2.$far dev veth$end src 192.0.2.$own table $own
rule add priority 1 iif veth$end lookup local
rule add priority 2 to 192.0.2.$far lookup $own
END
}

wire_devices() {
  modprobe -a crc32_generic veth rdma_rxe rdma_ucm
  echo 1 >/proc/sys/net/ipv4/conf/all/accept_local
  in_guest ip -batch - <<END
link set lo up
link add veth0 mtu 4200 address 02:00:00:00:00:01 type veth peer veth1 mtu 4200 address 02:00:00:00:00:02
rule add priority 3 lookup local
rule delete priority 0
$(wire_end 0)
$(wire_end 1)
END
  in_guest rdma link add rxe0 type rxe netdev veth0
  in_guest rdma link add rxe1 type rxe netdev veth1
}

# A job's control group holds all that it starts, daemons included.
run_job() {
  local job=/jobs/$1 status=0
  (echo 0 >"/groups/$1/cgroup.procs" && exec setsid chroot /guest /bin/sh -c "$(cat "$job.sh")") \
    <"$job.in" >>"$job.out" 2>>"$job.err" || status=$?
  echo $status >"$job.status"
}

end_job() {
  until echo 1 >"/groups/$1/cgroup.kill" && [ -s "/jobs/$1.status" ] && rmdir "/groups/$1"; do
    usleep 5000
  done 2>/dev/null
  echo >"/jobs/$1.ended"
}

mount_files
wire_devices
# The network stack draws random numbers, which cost 3% of throughput until they are seeded.
head -c 1 /dev/random >/dev/null
# From now on, the console has all of the log but debug messages.
echo 7 >/proc/sys/kernel/printk
exec </dev/ttyS1
stty -echo
echo >/jobs/ready
while read -r verb id; do
  case $verb in
  run) mkdir "/groups/$id" && { run_job "$id" & } ;;
  end) end_job "$id" & ;;
  esac
done
