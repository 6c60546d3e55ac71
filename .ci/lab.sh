# The OpenStack lab: real Keystone, Placement and Nova on loopback, with simulated hosts.

export LAB_DIR=$scratch/lab LAB_PORT=${LAB_PORT:-18300} LAB_MIGRATION_SECONDS=1

lab() { "$HEADROOM_SHARED_DIR/openstack-lab/lab" "$@"; }

start_lab() {
  lab install >"$LAB_DIR-install.log" 2>&1 || { tail -n 30 "$LAB_DIR-install.log"; return 1; }
  lab up
}

test_on_lab() {
  OS_CLOUD=lab OS_CLIENT_CONFIG_FILE=$LAB_DIR/clouds.yaml HEADROOM_TEST_MAY_CHANGE_CLOUD=1 \
    npm run test:openstack -- --output test-results/openstack "$@"
}

test_openstack() {
  test_on_lab
  test_with_short_tokens
}

# Only for one test: with tokens this short, Nova itself signs in before each call that it makes.
test_with_short_tokens() {
  lab down
  LAB_TOKEN_SECONDS=20 lab up
  test_on_lab --grep 'connecting|layouts|expired token'
  lab down
}

stop_lab() {
  if [ -d "$LAB_DIR" ]; then lab down; fi
}
