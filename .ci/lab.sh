# The OpenStack lab: real Keystone, Placement and Nova 31 on loopback, with simulated hosts.

export LAB_DIR=$scratch/lab LAB_PORT=${LAB_PORT:-18300} LAB_MIGRATION_SECONDS=1

lab() {
  local settings
  mapfile -t settings < <(env | grep '^LAB_')
  as_root env "${settings[@]}" test/labs/openstack/lab-31 "$@"
}

lint_lab() {
  micromamba create --yes --quiet --prefix "$scratch/ruff" --channel conda-forge 'ruff=0.16'
  "$scratch/ruff/bin/ruff" check --no-cache test/labs/openstack test/labs/openstack/lab
  shellcheck test/labs/openstack/lab-31
  shellcheck test/labs/kvm/lab
  # It prints the bytes of a boot sector from a format.
  shellcheck --shell=bash --exclude=SC2059 test/labs/kvm/host/prepare.sh
}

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
  walk_on_lab
}

# Only for one test: with tokens this short, Nova itself signs in before each call that it makes.
test_with_short_tokens() {
  lab down
  LAB_TOKEN_SECONDS=20 lab up
  test_on_lab --grep 'connecting|layouts|expired token'
  lab down
}

walk_on_lab() {
  LAB_MAX_LIMIT=1000 LAB_MIGRATION_SECONDS=0 lab reset
  npm run -s test:agreement -- --seed 7 --steps 60
  lab down
}

stop_lab() {
  if [ -d "$LAB_DIR" ]; then lab down && as_root rm -rf "$LAB_DIR"; fi
}
