import { defineConfig } from '@playwright/test';
import base from './playwright.config';

if (!process.env.OS_CLOUD || process.env.HEADROOM_TEST_MAY_CHANGE_CLOUD !== '1') {
  console.error(
    'These tests create, move and delete servers, and disable hosts, in the cloud that OS_CLOUD names.\n' +
      'Set OS_CLOUD, and set HEADROOM_TEST_MAY_CHANGE_CLOUD=1 to allow that. See docs/clouds.md.',
  );
  process.exit(1);
}

export default defineConfig({
  ...base,
  testDir: 'e2e/openstack',
  testIgnore: [],
  timeout: 15 * 60_000,
  expect: { timeout: 120_000 },
});
