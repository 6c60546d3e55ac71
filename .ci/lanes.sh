# Steps that run beside the others. Each prints its output when it is awaited.

declare -A background_pids

# in_background NAME COMMAND...
in_background() {
  local name=$1
  shift
  # Job control gives it a process group, so that all of it can be stopped.
  set -m
  ("$@") </dev/null >"$scratch/$name.log" 2>&1 &
  background_pids[$name]=$!
  set +m
}

await() {
  local status=0
  wait "${background_pids[$1]}" || status=$?
  unset "background_pids[$1]"
  cat "$scratch/$1.log"
  return "$status"
}

stop_background() {
  local pid
  for pid in "${background_pids[@]}"; do
    kill -- "-$pid" 2>/dev/null || true
    wait "$pid" || true
  done
}
