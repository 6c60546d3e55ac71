import { readFileSync } from 'node:fs';
import { range } from '@/lib/model/collections';
import { cluster, flavor, host, start } from '@/test/builders';
import { startLocalServer } from '@/test/local-server';
import { pressAndConfirm, stateOf } from './connected';
import {
  button,
  expect,
  expectAccessible,
  field,
  fillIn,
  goTo,
  heading,
  importCluster,
  link,
  main,
  signIn,
  switchTo,
  test,
} from './fixtures';

/** Four hosts, with two VMs on the first. */
function smallCluster(name) {
  const state = cluster(
    range(1, 5).map((number) => host(`h${number}`)),
    { name },
  );
  for (const id of ['first', 'second']) start(state, flavor(1, 4), { id, on: 'h1' });
  return state;
}

async function guarded(page, name) {
  await signIn(page, 'Administrator');
  await importCluster(page, smallCluster(name));
  await goTo(page, 'Approvals');
  await pressAndConfirm(page, 'Require a second person');
  await expect(main(page)).toContainText('Acting here takes a second person.');
  await switchTo(page, 'Operator');
}

const approval = (page) => page.getByRole('region', { name: 'Approval' });

test('an operator plans, another approves, and a viewer watches', async ({ page }) => {
  await guarded(page, 'second-person');
  await page.goto('/clusters/second-person/hosts/h1');
  await link(page, 'Drain…').click();
  await main(page).locator('button[type=submit]').click();
  await expect(heading(page)).toHaveText('Drain h1');
  await expect(button(page, 'Run all')).toBeDisabled();
  const script = page.waitForEvent('download');
  await link(page, 'Download script').click();
  expect(readFileSync(await (await script).path(), 'utf8')).toMatch(/^live 1 \w+ h1 h\d$/m);

  await link(page, 'Ask for approval…').click();
  await field(page, 'Any host').check();
  await fillIn(page, { 'Most moves': 3, Comment: 'A disk of h1 is failing.' });
  await expectAccessible(page);
  await button(page.getByRole('dialog'), 'Ask for approval').click();
  await expect(approval(page)).toContainText('You asked for this');
  await expect(button(page, 'Approve')).toHaveCount(0);
  const plan = page.url();

  await switchTo(page, 'Viewer');
  await page.goto(plan);
  await expect(approval(page)).toContainText('Waiting for approval');
  for (const name of ['Approve', 'Decline', 'Run all', 'Plan again', 'Discard'])
    await expect(button(page, name)).toBeDisabled();

  await switchTo(page, 'Administrator');
  await expect(async () => {
    await page.goto('/notifications');
    await link(page, 'second-person: "Drain h1" waits for approval').click({ timeout: 1000 });
  }).toPass();
  await expect(page.getByRole('table', { name: 'Steps' })).toContainText('second');
  await expect(approval(page)).toContainText(/A disk of h1 is failing.*At most 3/s);
  await expectAccessible(page);
  await field(page, 'Comment').fill('Go ahead.');
  await button(page, 'Approve').click();
  await expect(approval(page)).toContainText('Go ahead.');

  await switchTo(page, 'Operator');
  await page.goto(plan);
  await button(page, 'Plan again').click();
  await expect(page).not.toHaveURL(plan);
  await expect(approval(page)).toContainText('Approved');
  await pressAndConfirm(page, 'Run all');
  await expect
    .poll(async () => (await stateOf(page, 'second-person')).host('h1').vmIds)
    .toEqual([]);
});

test('a single migration waits, and is carried out with one press', async ({ page }) => {
  await guarded(page, 'one-move');
  await page.goto('/clusters/one-move/vms/first/migrate');
  await main(page)
    .getByRole('button', { name: /^Migrate/ })
    .first()
    .click();
  await expect(heading(page)).toHaveText(/^Migrate first from h1 to h\d$/);
  await expect(main(page)).toContainText('Nothing has been done yet.');
  await expectAccessible(page);

  await switchTo(page, 'Administrator');
  await page.goto('/clusters/one-move/overview');
  await link(page, '1 request waits').click();
  await main(page)
    .getByRole('link', { name: /^Migrate first/ })
    .click();
  await button(page, 'Approve').click();
  await button(page, 'Carry it out').click();
  await expect(heading(page)).toHaveText('first');
  await expect
    .poll(async () => (await stateOf(page, 'one-move')).host('h1').vmIds)
    .toEqual(['second']);
});

/** They change only what the reader sees. */
const HARMLESS =
  /^(Export CSV|Copy|Print|Count hosts|Compare|Play|Next|Previous|Show|Close|Replay)/;

test('a viewer meets no dead link, and no button that would change something', async ({ page }) => {
  await signIn(page, 'Viewer');
  const kindOf = (href) =>
    href
      .replace(/(hosts|vms|plans|maintenance|decisions|approvals)\/(?!new|settings)[^/?#]+/, '$1/*')
      .replace(/=[^&]*|#.*/g, '');
  const queue = ['/clusters/demo/overview'];
  const seen = new Set(queue);
  for (const href of queue) {
    expect((await page.goto(href)).status(), href).toBe(200);
    await expect(button(page, 'Sign out').or(page.getByRole('dialog')).first()).toBeEnabled();
    const usable = page.locator(
      ':is(main, [role=dialog]) button.font-medium:not([aria-disabled], [aria-label], [aria-pressed])',
    );
    const labels = (await usable.allTextContents()).map((label) => label.trim());
    expect
      .soft(
        labels.filter((label) => !HARMLESS.test(label)),
        href,
      )
      .toEqual([]);

    const links = await page
      .locator('a[href^="/"]:not([download])')
      .evaluateAll((all) => all.map((each) => each.getAttribute('href')));
    for (const next of links.filter((each) =>
      /^\/(clusters\/demo|alerts|activity|import|connect|users|projects|requests|clusters$)/.test(
        each,
      ),
    )) {
      if (seen.has(kindOf(next))) continue;
      seen.add(kindOf(next));
      queue.push(next);
    }
  }
  expect(queue.length).toBeGreaterThan(30);
});

test('an address is all that alerts need', async ({ page }) => {
  const receiver = await startLocalServer(() => ({}));
  const heard = () =>
    receiver.requests
      .map(({ body }) => body.title)
      .filter((title) => /test|h1 is down/.test(title));
  await signIn(page, 'Administrator');
  await importCluster(page, smallCluster('alerted'));
  await goTo(page, 'Webhooks');
  await link(page, 'Add an address').click();
  await fillIn(page, { Address: `${receiver.url}/hooks/TOKEN` });
  await button(page, 'Add').click();
  await button(page, 'Done').click();
  await button(page, 'Send a test').click();
  await expect(page.getByRole('table', { name: 'deliveries' })).toContainText('Delivered');
  expect(await page.content()).not.toContain('TOKEN');

  await page.goto('/clusters/alerted/hosts/h1?edit');
  await field(page, 'Status').selectOption('down');
  await button(page, 'Save').click();
  await expect
    .poll(heard)
    .toEqual([expect.stringContaining('A test'), 'alerted: h1 is down, with 2 VMs on it']);
  await page.goto('/alerts?q=alerted');
  await expect(link(page, 'h1 is down, with 2 VMs on it')).toBeVisible();

  await page.goto('/clusters/alerted/alerts');
  await field(page, 'Host down').uncheck();
  await button(page, 'Save').click();
  await expect.poll(heard).toHaveLength(3);
  await page.goto('/alerts/webhooks');
  await pressAndConfirm(page, 'Delete');
  await expect(button(page, 'Send a test')).toHaveCount(0);
  await receiver.close();
});

test('the report prints on two pages, and exports its tables', async ({ page }) => {
  await signIn(page, 'Viewer');
  await page.goto('/clusters/demo/overview');
  await goTo(page, 'Report');
  await expect(main(page)).toContainText(/runs out of .* in about \d+ days/);
  await expect(page.getByRole('table', { name: 'Hosts to buy' })).toBeVisible();
  for (const format of ['A4', 'Letter']) {
    const pdf = await page.pdf({ format, path: test.info().outputPath(`${format}.pdf`) });
    expect(pdf.toString('latin1').match(/\/Type \/Page\b/g), format).toHaveLength(2);
  }

  const headers = [];
  for (const each of await button(page, 'Export CSV').all()) {
    const download = page.waitForEvent('download');
    await each.click();
    headers.push(
      readFileSync(await (await download).path(), 'utf8')
        .trim()
        .split(',')[0],
    );
  }
  expect(headers).toEqual(['Kind', 'Flavor', 'Kind', 'Like', 'Figure']);
});
