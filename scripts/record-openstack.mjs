// Runs the OpenStack driver's tests against the lab, and keeps its replies in test/openstack-tapes.
import { spawnSync } from 'node:child_process';

const [cloudsYaml, ...tests] = process.argv.slice(2);

if (tests.length === 0 || process.env.HEADROOM_TEST_MAY_CHANGE_CLOUD !== '1') {
  console.error(
    'Usage: HEADROOM_TEST_MAY_CHANGE_CLOUD=1 node scripts/record-openstack.mjs CLOUDS_YAML TEST...\n' +
      'It creates, moves and deletes servers, and needs a lab that has just been reset.',
  );
  process.exit(2);
}

const vitest = [
  'vitest',
  'run',
  '--project=unit',
  '--project=external',
  '--no-file-parallelism',
  ...tests,
];
const env = { ...process.env, HEADROOM_RECORD_LAB: cloudsYaml };
process.exit(spawnSync('npx', vitest, { env, stdio: 'inherit' }).status ?? 1);
