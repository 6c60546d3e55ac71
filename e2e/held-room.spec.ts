import { cluster, flavor, host } from '@/test/builders';
import { button, expect, goTo, heading, importCluster, link, main, signIn, test } from './fixtures';

test('held room shows on its host and under Plans, on a cluster without Nova too', async ({
  page,
}) => {
  const state = cluster([host('a')], { name: 'holding', flavors: [flavor(1)] });
  await signIn(page, 'Administrator');
  await importCluster(page, state);
  await page.goto('/clusters/holding/fit');
  await button(page, 'Hold the room').click();
  await expect(heading(page)).toHaveText('a');
  await expect(main(page)).toContainText('is held on a');

  await goTo(page, 'Will it fit?');
  await expect(heading(page)).toHaveText('Will it fit?');
  await expect(main(page)).toContainText('is held on a');

  await goTo(page, 'VMs');
  await expect(link(page, 'Server groups')).toBeVisible();
  await expect(link(page, 'Failed requests')).toBeHidden();

  await goTo(page, 'Plans');
  await expect(main(page)).toContainText('is held on a');
  await button(page, 'Release the room').click();
  await expect(main(page)).not.toContainText('is held on a');
});
