import { fragmented } from '@/test/fragmented';
import {
  button,
  chooseFiles,
  expect,
  expectAccessible,
  field,
  goTo,
  heading,
  link,
  main,
  signIn,
  snapshotFile,
  test,
} from './fixtures';

test('import, see the cores, read why, make room, migrate, start, and restart', async ({
  page,
  server,
}) => {
  await signIn(page, 'Administrator');

  await test.step('import a snapshot', async () => {
    await goTo(page, 'Import');
    // CI runs this once more, on a real cloud's snapshot.
    await chooseFiles(
      page,
      process.env.HEADROOM_JOURNEY_SNAPSHOT ?? snapshotFile(fragmented(4, { simulation: {} })),
    );
    await expect(
      page.getByRole('heading', { name: /^Preview: into the new cluster/ }),
    ).toBeVisible();
    await expectAccessible(page);
    await button(page, 'Import').click();
    await expect(heading(page)).toHaveText('Fleet');
  });

  await test.step("open a host's core map", async () => {
    await page.getByRole('group', { name: 'Fleet map' }).getByRole('link').first().click();
    await expect(page.getByRole('button', { name: /^CPU \d+: Pinned/ }).first()).toBeVisible();
    await expectAccessible(page);
  });

  let vcpus = 0;
  await test.step('ask for a VM that fits nowhere, and read why', async () => {
    await goTo(page, 'Fleet');
    await page
      .getByRole('status')
      .filter({ hasText: 'No host has room' })
      .getByRole('link')
      .first()
      .click();
    await expect(
      page.getByRole('heading', { name: /fits on none of the \d+ hosts/ }),
    ).toBeVisible();
    const nearest = page.getByRole('table', { name: 'Refused hosts' }).getByRole('row').nth(1);
    await expect(nearest).toContainText(
      /NUMA node \d has \d+ of the \d+ free dedicated CPUs needed/,
    );
    await expect(nearest).toContainText('Curable by moves');
    vcpus = Number(
      /(\d+) vCPU/.exec(await field(page, 'Flavor').locator(':checked').textContent())[1],
    );
    await expectAccessible(page);
  });

  const steps = page.getByRole('table', { name: 'Steps' }).locator('tbody tr');
  await test.step('make room, and review the steps', async () => {
    await field(page, 'Name of the new VM').fill('newcomer');
    await button(page, 'Make room and start it').click();
    await expect(main(page)).toContainText(/\d+ moves? makes? room/);
    await expect(button(steps.last(), 'Start')).toBeDisabled();
    const planned = page.getByRole('button', { name: /Pinned \(newcomer\)/ });
    await expect(planned).toHaveCount(vcpus);
    await page.getByRole('slider', { name: 'Steps played' }).press('Home');
    await expect(planned).toHaveCount(0);
    await expectAccessible(page);
  });

  await test.step('migrate each, then start', async () => {
    for (const step of await steps.all()) {
      await step.getByRole('button', { name: /^(Migrate|Start)$/ }).click();
      await expect(step).toContainText('Done');
    }
    await page.getByRole('link', { name: /^See it on/ }).click();
    await expect(
      link(page.getByRole('table', { name: 'VMs on this host' }), 'newcomer'),
    ).toBeVisible();
  });

  const pins = page.getByRole('button', { name: /Pinned \(newcomer\)/ });
  await expect(pins).toHaveCount(vcpus);
  const before = await pins.allTextContents();

  await test.step('it is all still there after a restart', async () => {
    await server.stop();
    await server.start();
    await page.reload();
    await expect(pins).toHaveText(before);
  });
});
