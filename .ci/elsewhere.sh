# Headroom as others get it: installed as a package, and on the newest Node.js LTS.

NODE_LTS=26

# journey_on_package NAME SPEC: the main job, from importing a snapshot to a migration.
journey_on_package() {
  local folder=$scratch/$1
  mkdir "$folder"
  (cd "$folder" && npm init -y >/dev/null && npm install --no-audit --no-fund --loglevel=error "$2")
  HEADROOM_BIN=$folder/node_modules/.bin/headroom \
    npm run test:browser -- journey --output "test-results/$1"
}

# This one imports a real cloud's snapshot.
journey_on_tarball() {
  npm pack --silent --pack-destination "$scratch"
  npm run -s bench:snapshot -- \
    "$HEADROOM_SHARED_DIR/planner-bench/instances/m01-defragment-real-50.json" >"$scratch/real.json"
  HEADROOM_JOURNEY_SNAPSHOT=$scratch/real.json journey_on_package from-tarball "$scratch"/headroom-*.tgz
}

# npm builds a package from git itself. This is the last commit, without uncommitted changes.
journey_on_git_url() {
  journey_on_package from-git "git+file://$PWD#$(git rev-parse HEAD)"
}

unit_tests_on_lts() {
  micromamba create --yes --quiet --prefix "$scratch/node" --channel conda-forge "nodejs=$NODE_LTS"
  export PATH=$scratch/node/bin:$PATH
  node --version | grep "^v$NODE_LTS\."
  npm run test:unit
}
