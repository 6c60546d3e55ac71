import { chromium } from '@playwright/test';
import { launchOptions } from './chromium.mjs';
import { ServerProcess } from './server-process';

/* Makes the pictures in docs/images from the demo. */

const server = await new ServerProcess().start();
const browser = await chromium.launch(launchOptions());
try {
  const page = await browser.newPage({
    baseURL: server.url,
    viewport: { width: 1280, height: 800 },
  });
  const save = (name: string) => page.screenshot({ path: `docs/images/${name}.png` });

  await page.goto('/sign-in');
  await page.getByRole('button', { name: 'Administrator' }).click();
  await page.getByRole('link', { name: 'Fleet', exact: true }).click();
  await page.getByRole('group', { name: 'Fleet map' }).waitFor();
  await save('fleet');

  await page.goto('/clusters/demo/hosts/colo-02');
  await page.getByRole('group', { name: /^Cores of/ }).waitFor();
  await save('core-map');

  await page.goto('/connect');
  await page.getByRole('button', { name: 'Test connection' }).waitFor();
  await save('connect');

  await page.goto('/requests');
  await page.locator('tbody a').first().click();
  await page.getByRole('button', { name: 'Approve' }).waitFor();
  await save('request');

  await page.goto('/clusters/demo/maintenance');
  await page.getByRole('link', { name: 'Kernel update' }).click();
  await page.getByRole('button', { name: 'Plan again' }).click();
  await page.getByText('The waves are being planned').waitFor();
  await page.getByText('Ready to review').waitFor();
  await save('maintenance');

  await page.goto('/clusters/demo/fit?flavor=c2.24');
  await page.getByRole('button', { name: 'Make room and start it' }).waitFor();
  await save('no-valid-host');
  await page.getByRole('button', { name: 'Make room and start it' }).click();
  await page.getByRole('heading', { name: 'Before and after' }).waitFor();
  await page.getByText('Loading the maps…').waitFor({ state: 'hidden' });
  await save('plan');

  await page.goto('/clusters/demo/hosts/colo-03?edit');
  await page.getByLabel('Status').selectOption('down');
  await page.getByRole('button', { name: 'Save', exact: true }).click();
  await page.getByRole('dialog').waitFor({ state: 'hidden' });
  await page.getByRole('table', { name: 'VMs that are down' }).waitFor();
  await save('dead-host');

  await page.goto('/clusters/demo/overview');
  await page.getByRole('list', { name: 'Needs someone now' }).waitFor();
  await page.getByText('Looking…').first().waitFor({ state: 'hidden' });
  await save('overview');
} finally {
  await browser.close();
  await server.dispose();
}
