import { defineConfig } from '@playwright/test';
import { launchOptions } from './scripts/chromium.mjs';

export default defineConfig({
  testDir: 'e2e',
  testIgnore: ['openstack/**', 'libvirt/**'],
  outputDir: 'test-results/browser',
  workers: 1,
  forbidOnly: true,
  // Long enough for a busy machine. Speed is for the benchmarks to judge.
  timeout: 360_000,
  expect: { timeout: 60_000 },
  reporter: 'list',
  use: {
    launchOptions: launchOptions(),
    viewport: { width: 1280, height: 800 },
    actionTimeout: 60_000,
    screenshot: 'only-on-failure',
  },
});
