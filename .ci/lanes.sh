# Lanes run side by side. Each takes the next check that no other has, and goes on after one has failed.

lane_pids=()

# in_lane COMMAND...
in_lane() {
  # Job control gives it a process group, so that all of it can be stopped.
  set -m
  ("$@") </dev/null &
  lane_pids+=($!)
  set +m
}

await_lanes() {
  local pid
  for pid in "${lane_pids[@]}"; do wait "$pid"; done
  lane_pids=()
}

stop_lanes() {
  local pid
  for pid in "${lane_pids[@]}"; do
    kill -- "-$pid" 2>/dev/null || true
    wait "$pid" 2>/dev/null || true
  done
}

# check NAME COMMAND...: prints the command's output in one piece, when it has ended.
check() {
  local name=$1 began=$SECONDS verdict=passed log
  shift
  # Only one lane can make the directory.
  mkdir "$scratch/check: $name" 2>/dev/null || return 0
  log="$scratch/check: $name/log"
  echo "== $name" >"$log"
  # As a job, because `set -e` has no effect on the left of `||`.
  ("$@") >>"$log" 2>&1 &
  wait $! || verdict=FAILED
  cat "$log"
  echo "$verdict in $((SECONDS - began)) s: $name" | tee -a "$scratch/verdicts"
  if [ "$verdict" = FAILED ]; then tail -n 80 "$log" >>"$scratch/failures"; fi
}

# The causes come last, since a reader of a long log starts at its end.
report_checks() {
  printf '\n== Done in %d s\n' "$SECONDS"
  if [ -e "$scratch/failures" ]; then cat "$scratch/failures"; fi
  cat "$scratch/verdicts"
  [ ! -e "$scratch/failures" ]
}
