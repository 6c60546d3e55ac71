import { cluster, flavor, host, start } from '@/test/builders';
import { button, expect, importCluster, main, signIn, test } from './fixtures';

test('a refused move shows on its source host, and can be forgotten there', async ({ page }) => {
  const refusal = { vmId: 'web', vmName: 'web', to: 'b', cold: false, scope: 'hosts' };
  const refusedMoves = [{ ...refusal, reason: 'The CPUs differ.', until: '2999-01-01T00:00:00Z' }];
  const state = cluster([host('a', { refusedMoves }), host('b')], { name: 'once-refused' });
  start(state, flavor(1), { id: 'web', on: 'a' });
  await signIn(page, 'Administrator');
  await importCluster(page, state);
  await page.goto('/clusters/once-refused/vms/web/migrate');
  await expect(main(page)).toContainText('The cloud refused this move for web');

  await page.goto('/clusters/once-refused/hosts/a');
  await expect(main(page)).toContainText('No VM is sent live from here to b');
  await main(page)
    .getByRole('button', { name: /Forget/ })
    .click();
  await expect(main(page)).not.toContainText('No VM is sent live');
  await page.goto('/clusters/once-refused/vms/web/migrate');
  await expect(button(page, 'Migrate here')).toBeVisible();
});
