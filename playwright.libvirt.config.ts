import { defineConfig } from '@playwright/test';
import base from './playwright.config';

export default defineConfig({
  ...base,
  testDir: 'e2e/libvirt',
  testIgnore: [],
  timeout: 15 * 60_000,
  expect: { timeout: 120_000 },
});
