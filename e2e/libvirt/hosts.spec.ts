import { allowedCpus, clearLab, define, inPartition, LAB_HOSTS, labForm } from '@/test/labs/kvm';
import { pressAndConfirm, stateOf, syncNow } from '../connected';
import { button, expect, expectAccessible, field, link, main, signIn, test } from '../fixtures';

const CLUSTER = 'kvm';
const HOME = `/clusters/${CLUSTER}`;
const [HOST] = LAB_HOSTS;

test.beforeAll(clearLab);
test.afterAll(clearLab);

test("the manual's way from bare hosts to a pinned VM, and on to a new split", async ({
  page,
}, info) => {
  const id = await define(HOST, 'db', { more: inPartition('high') });
  const { hosts, privateKey } = labForm();
  await signIn(page, 'Administrator');
  await page.goto('/connect');
  await field(page, 'Name').fill(CLUSTER);
  await field(page, 'Kind of cloud').selectOption('libvirt');
  await field(page, 'Hosts').fill(hosts);
  await field(page, 'Private ssh key').fill(privateKey);
  await button(page, 'Test connection').click();
  await field(page, "These are the hosts' own keys").check();
  await expectAccessible(page);
  await page.screenshot({ path: info.outputPath('connect.png'), fullPage: true });
  await button(page, 'Connect').click();
  await pressAndConfirm(page, 'Allow actions');
  expect(await syncNow(page, CLUSTER)).toBeNull();
  expect(await page.content()).not.toContain(privateKey.split('\n')[2]);

  async function split(dedicated, shared) {
    await page.goto(`${HOME}/hosts/${HOST}?edit`);
    await page.locator('[name=dedicatedSet]').fill(dedicated);
    await page.locator('[name=sharedSet]').fill(shared);
    await button(page, 'Save').click();
  }
  async function expectPinnedTo(cpu) {
    const pinsOf = async () => (await stateOf(page, CLUSTER)).vm(id).placement?.cells[0].pins;
    await expect.poll(pinsOf).toEqual([cpu]);
    expect(await allowedCpus(HOST, id)).toBe(String(cpu));
  }

  await split('2-3', '4-7');
  await expect(page.getByRole('dialog')).toBeHidden();
  await page.goto(`${HOME}/vms/${id}`);
  await button(page, 'Start').click();
  await expectPinnedTo(2);
  await page.reload();
  await page.screenshot({ path: info.outputPath('vm.png') });

  await link(page, 'Repin…').click();
  await field(page, 'CPUs').fill('3');
  await button(page.getByRole('dialog'), 'Repin').click();
  await expectPinnedTo(3);

  await split('1', '2-7');
  await page.getByRole('button', { name: /anyway/ }).click();
  await expect(main(page)).toContainText('db does not have CPU 3 to itself');
  await page.screenshot({ path: info.outputPath('split.png') });
  await pressAndConfirm(page, 'Repin');
  await expectPinnedTo(1);
});
