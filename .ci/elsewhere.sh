# Headroom as others get it: installed as a package, and on the newest Node.js LTS.

NODE_LTS=26

# install_package FOLDER SPEC
install_package() {
  mkdir "$1"
  cd "$1"
  npm init -y >/dev/null
  nice npm install --no-audit --no-fund --loglevel=error "$2"
  npx --no-install headroom --version
}

# The main job, from importing a real snapshot to a migration, on the package in FOLDER.
journey_on() {
  HEADROOM_BIN=$1/node_modules/.bin/headroom HEADROOM_JOURNEY_SNAPSHOT=$scratch/real.json \
    npm run test:browser -- journey
}

unit_tests_on_lts() {
  micromamba create --yes --quiet --prefix "$scratch/node" --channel conda-forge "nodejs=$NODE_LTS"
  export PATH=$scratch/node/bin:$PATH
  node --version | grep "^v$NODE_LTS\."
  npm run test:unit
}
