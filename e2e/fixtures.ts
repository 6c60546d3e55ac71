import AxeBuilder from '@axe-core/playwright';
import { test as base, expect } from '@playwright/test';
import { everyLink, navigationFor } from '@/components/shell/navigation';
import { writeSnapshot } from '@/lib/formats/snapshot-file';
import { ServerProcess } from '@/scripts/server-process';

export { expect };

export const test = base.extend({
  server: [
    // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern
    async ({}, use) => {
      const server = await new ServerProcess().start();
      await use(server);
      await server.dispose();
    },
    { scope: 'worker', timeout: 120_000 },
  ],
  baseURL: ({ server }, use) => use(server.url),
  page: async ({ page }, use) => {
    const errors = [];
    page.on('pageerror', (error) => errors.push(`${page.url()}: ${error.message}`));
    page.on('console', (message) => {
      if (/Content.Security.Policy/.test(message.text()))
        errors.push(`${page.url()}: ${message.text()}`);
    });
    await use(page);
    expect(errors).toEqual([]);
  },
});

export const button = (scope, name) => scope.getByRole('button', { name, exact: true });
export const link = (scope, name) => scope.getByRole('link', { name, exact: true });
export const field = (scope, label) =>
  scope.getByLabel(new RegExp(`^${label.replace(/[()]/g, '\\$&')}( — check this)?$`));
export const heading = (page) => page.getByRole('heading', { level: 1 });
export const main = (page) => page.getByRole('main');

/** What a sum that went wrong leaves on a page. */
export const NONSENSE = /NaN|Infinity|∞|undefined/;

export async function signIn(page, role) {
  await page.goto('/sign-in');
  await button(page, role).click();
  await expect(button(page, 'Sign out')).toBeVisible();
}

export async function switchTo(page, role) {
  await page.context().clearCookies();
  await signIn(page, role);
}

export async function goTo(page, name) {
  const target = link(page.getByRole('navigation', { name: 'Main' }), name);
  const section = everyLink(navigationFor('admin', { name: 'any', runsNova: true })).find(
    ({ more }) => more?.some(({ label }) => label === name),
  );
  if (section && !(await target.isVisible())) await goTo(page, section.label);
  const href = await target.getAttribute('href');
  await target.click();
  await page.waitForURL((url) => url.pathname === href);
}

export async function fillIn(page, values) {
  const dialog = page.getByRole('dialog');
  for (const [label, value] of Object.entries(values))
    await field(dialog, label).fill(String(value));
}

export async function expectAccessible(page) {
  // Checked here rather than by axe, which may look in the instant when a navigation swaps the title.
  await expect(page).toHaveTitle(/Headroom/);
  const { violations } = await new AxeBuilder({ page })
    // Describing every element that passed takes longer than the checks.
    .options({ resultTypes: ['violations'] })
    // No page has a frame, so axe needs no second tab to join their results in.
    .setLegacyMode()
    .disableRules('document-title')
    .analyze();
  expect(
    violations.map(
      ({ id, nodes }) => `${page.url()} ${id}: ${nodes[0].html} ${nodes[0].failureSummary}`,
    ),
  ).toEqual([]);
}

export function snapshotFile(state) {
  return {
    name: 'cloud.json',
    mimeType: 'application/json',
    buffer: Buffer.from(writeSnapshot(state.toSnapshot())),
  };
}

export async function chooseFiles(page, files) {
  await expect(page.getByLabel('Drop files here')).toBeEnabled();
  await page.getByLabel('Drop files here').setInputFiles(files);
}

/** Imports a scheduler state through the page, and ends on its fleet map. */
export async function importCluster(page, state) {
  await page.goto('/import');
  await chooseFiles(page, snapshotFile(state));
  await button(page, 'Import').click();
  await expect(heading(page)).toHaveText('Fleet');
}
