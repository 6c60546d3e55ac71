# The OpenStack lab: real Keystone, Placement and Nova on loopback, with simulated hosts.

lab() { "$HEADROOM_SHARED_DIR/openstack-lab/lab" "$@"; }

# Installing and seeding take minutes, so they run beside the other steps.
begin_lab() {
  export LAB_DIR=$1 LAB_PORT=${LAB_PORT:-18300} LAB_MIGRATION_SECONDS=1
  (lab install && exec "$HEADROOM_SHARED_DIR/openstack-lab/lab" up) >"$LAB_DIR.log" 2>&1 &
  lab_starting=$!
}

await_lab() {
  local status=0
  wait "$lab_starting" || status=$?
  lab_starting=
  tail -n 30 "$LAB_DIR.log"
  return "$status"
}

test_on_lab() {
  OS_CLOUD=lab OS_CLIENT_CONFIG_FILE=$LAB_DIR/clouds.yaml HEADROOM_TEST_MAY_CHANGE_CLOUD=1 \
    npm run test:openstack -- "$@"
}

stop_lab() {
  [ -n "${lab_starting+set}" ] || return 0
  if [ -n "$lab_starting" ]; then kill "$lab_starting" 2>/dev/null || true; fi
  lab down
}
