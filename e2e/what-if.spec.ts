import { cluster } from '@/test/builders';
import {
  button,
  expect,
  expectAccessible,
  field,
  fillIn,
  importCluster,
  link,
  main,
  NONSENSE,
  signIn,
  test,
} from './fixtures';

test.beforeEach(({ page }) => signIn(page, 'Administrator'));

async function copy(page, name) {
  await page.goto(`/clusters/${name}/what-if`);
  await expectAccessible(page);
  await button(page, 'Make a copy').click();
  await expect(main(page)).toContainText(`This is a copy of ${name}`);
}

async function apply(page) {
  await button(page, 'Apply to the copy').click();
  await expect(page.getByRole('dialog')).toBeHidden();
}

test('a copy is changed, compared under churn, and deleted', async ({ page }) => {
  await copy(page, 'demo');
  await expect(button(page, 'Replay')).toHaveCount(0);
  await link(page, 'compare it now').click();
  await expect(main(page)).toContainText(/Both refuse \d+ of 500 starts/);

  await link(page, 'Fail hosts').click();
  await fillIn(page, { Hosts: 'cmp-99' });
  await button(page, 'Apply to the copy').click();
  await expect(page.getByRole('dialog')).toContainText('There is no host named cmp-99.');
  await fillIn(page, { Hosts: 'cmp-[01-06]' });
  await apply(page);
  await expect(page.getByRole('row', { name: /^Hosts that take VMs/ })).toContainText('-6');

  await link(page, 'Apply a deployment').click();
  await page.getByLabel('Standard apart from optimised').check();
  await expectAccessible(page);
  await apply(page);
  await expect(page.getByRole('list', { name: 'Changes' }).getByRole('listitem')).toHaveCount(2);

  await field(page, 'Starts').fill('200');
  await field(page, 'Flavor mix').fill('c2.8=1');
  await button(page, 'Replay').click();
  await expect(main(page)).toContainText(/The copy refuses \d+ of 200 starts, and the original/);
  await page.reload();
  await expect(
    page
      .getByRole('row', { name: /^c2\.8 / })
      .getByRole('cell')
      .nth(2),
  ).toHaveText('200');
  await expectAccessible(page);

  await field(page, 'Flavor mix').fill('c9=1');
  await button(page, 'Replay').click();
  await expect(main(page)).toContainText('There is no flavor named c9.');

  await button(page, 'Delete the copy').click();
  await button(page.getByRole('alertdialog'), 'Delete the copy').click();
  await expect(main(page)).toContainText('Try changes on a copy of demo');
  await expect(link(main(page), 'demo-what-if-1')).toHaveCount(0);
});

test('a demand is answered with a number of hosts, or with why none will do', async ({ page }) => {
  await page.goto('/clusters/demo/what-if');
  await link(page, 'Hosts needed').click();
  await field(page, 'Hosts like').selectOption('cmp-01');
  await field(page, 'Demand').fill('c2.16=21');
  await field(page, 'The new hosts are').selectOption('alone');
  await button(page, 'Count hosts').click();
  await expect(main(page)).toContainText(
    '11 hosts like cmp-01, and 1 more as spare. The scheduler started all 21 VMs. With one host fewer it refused 1 VM.',
  );
  await expectAccessible(page);

  await field(page, 'Demand').fill('gpu.8=1');
  await button(page, 'Count hosts').click();
  await expect(main(page)).toContainText('No number of these hosts will do');

  await field(page, 'Demand').fill('c2.16=4\ngpu.8=1');
  await field(page, 'Kind 2').selectOption('gpu-01');
  await field(page, 'Price').fill('9000');
  await field(page, 'Price 2').fill('30000');
  await field(page, 'Spares of each kind').fill('0');
  await button(page, 'Count hosts').click();
  await expect(main(page)).toContainText('3 hosts of 2 kinds, for 48,000 in all.');
});

test('an empty cluster compares without a NaN', async ({ page }) => {
  await importCluster(page, cluster([], { name: 'nothing' }));
  await copy(page, 'nothing');
  await link(page, 'compare it now').click();
  await expect(main(page)).toContainText('Both refuse 0 of 0 starts.');
  await expect(main(page)).not.toContainText(NONSENSE);
});
