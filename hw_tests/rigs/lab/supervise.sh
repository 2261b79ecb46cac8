# shellcheck shell=bash
# The far end of a RemoteJob. It reaches bash on standard input, followed by the
# functions `run` and `fall_back`, and a call of `supervise`. After that come the
# command's input, the token, and then a line now and then to say that we live.
# The line "end" ends the command in good order.

# Leaves the input on descriptor 4, as a file, so that a command that does not
# read it cannot hold up the lines behind it.
spool_input() {
  local file
  ((input_size > 0)) || return 0
  file=$(mktemp) || return
  # shellcheck disable=SC2094
  exec 4<"$file" 5>"$file"
  rm "$file"
  timeout 3600 head -c "$input_size" >&5
}

# Finds what has left the command's process group by the mark in its environment.
kill_everything() {
  local marked
  kill -KILL -- "-$job"
  while marked=$(grep -lzxF "IBVERIFY_JOB=$token" /proc/[0-9]*/environ); [[ $marked ]]; do
    # shellcheck disable=SC2086
    kill -KILL ${marked//[^0-9]/ }
    sleep 0.01
  done
}

listen() {
  local line
  while read -r -t "$silence" line; do
    [[ $line != end ]] || { kill -USR1 $$ && return; }
  done
  kill -USR2 $$ || kill_everything
}

supervise() {
  local token=$1 silence=$2 input_size=$3 line job listener status fate=
  exec 4</dev/null
  spool_input || return
  # Nothing runs unless all that came before has arrived.
  read -r -t "$silence" line && [[ $line == "$token" ]] || return
  exec 3>&2 2>/dev/null 5>&-
  echo "$token"
  echo "$token" >&3

  # Job control gives each of the two a process group.
  set -m
  IBVERIFY_JOB=$token run <&4 2>&3 3>&- 4<&- &
  job=$!
  trap 'fate=ended; kill -KILL -- "-$job"' USR1
  trap 'fate=${fate:-abandoned}; kill -KILL -- "-$job"' USR2 HUP INT TERM
  listen >/dev/null 3>&- &
  listener=$!
  set +m

  wait "$job"
  status=$?
  kill -KILL "$listener"
  if [[ $fate ]]; then
    wait "$job"
    status=137
    kill_everything
  else
    kill -KILL -- "-$job"
  fi
  [[ $fate == ended ]] || (fall_back) </dev/null >/dev/null 3>&-
  echo "$token $status" >&3
}
