import { readdirSync } from 'node:fs';
import { defineConfig } from '@playwright/test';
import base from './playwright.config';

if (!process.env.OS_CLOUD || process.env.HEADROOM_TEST_MAY_CHANGE_CLOUD !== '1') {
  console.error(
    'These tests create, move and delete servers, and disable hosts, in the cloud that OS_CLOUD names.\n' +
      'Set OS_CLOUD, and set HEADROOM_TEST_MAY_CHANGE_CLOUD=1 to allow that. See docs/development/drivers.md.',
  );
  process.exit(1);
}

export default defineConfig({
  ...base,
  testDir: 'e2e/openstack',
  testIgnore: [],
  // Each file gets a server of its own, so that no other cluster is connected to the cloud.
  projects: readdirSync('e2e/openstack')
    .filter((name) => name.endsWith('.spec.ts'))
    .map((name) => ({ name: name.replace('.spec.ts', ''), testMatch: name })),
  timeout: 15 * 60_000,
  expect: { timeout: 120_000 },
});
