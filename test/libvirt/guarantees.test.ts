import { afterAll, beforeEach, expect, test } from 'vitest';
import { contend, contendedHost } from '@/lib/capacity/contention';
import { findingsReport } from '@/lib/capacity/findings';
import { ENTITLEMENT_SPECS } from '@/lib/scheduler/entitlement';
import { setHostStatus } from '@/lib/services/operations/host-status';
import { changeCluster } from '@/lib/services/store/cluster-change';
import { resizeVm } from '@/lib/services/vms/resize';
import { flavor } from '../builders';
import {
  allowedCpus,
  clearLab,
  cpuPercents,
  define,
  inPartition,
  LAB_HOSTS,
  lab,
  on,
} from '../labs/kvm';
import { ADMIN, useRuntime } from '../services';
import { connectLab } from './site';

useRuntime();
beforeEach(clearLab);
afterAll(clearLab);

const HOST = 'kvm-02';

async function onOneHost(split) {
  const site = await connectLab(split);
  for (const host of LAB_HOSTS.filter((each) => each !== HOST))
    await setHostStatus(ADMIN, { name: site.name }, host, 'maintenance');
  return site;
}

test('a high VM keeps its CPU beside a low one, which gets it when that idles, also after a reboot', async () => {
  await on(HOST, 'systemctl revert low_prio_machine.slice; systemctl stop low_prio_machine.slice');
  const [high, low] = [
    await define(HOST, 'high', { image: 'busy', more: inPartition('high') }),
    await define(HOST, 'low', { image: 'busy', more: inPartition('low') }),
  ];
  const site = await onOneHost({ dedicatedSet: '2', sharedSet: '3', priorityMix: true });
  for (const id of [high, low]) await site.start(id);
  expect([await site.checkedPins(high), await allowedCpus(HOST, low)]).toEqual(['2', '2-3']);

  async function expectPriority() {
    // Or the low one would simply use the other CPU.
    await on(HOST, `virsh -q vcpupin ${low} 0 2 --live`);
    const [ofHigh, ofLow] = await cpuPercents(HOST, [high, low]);
    await on(HOST, `virsh -q suspend ${high}`);
    const [alone] = await cpuPercents(HOST, [low], 5);
    console.info({ ofHigh, ofLow, alone });
    // Of the time that the emulated CPU was given at all.
    expect(ofHigh / (ofHigh + ofLow)).toBeGreaterThanOrEqual(0.95);
    expect(alone / (ofHigh + ofLow)).toBeGreaterThan(0.5);
  }
  await expectPriority();

  await on(HOST, 'sync');
  await lab('kill', HOST);
  const { notes } = await site.sync();
  expect(notes).toEqual([expect.stringContaining(`${HOST}:`)]);
  expect((await site.state()).statusOf(await site.vm(low))).toBe('host down');
  await lab('up', HOST);
  await on(HOST, `virsh -q 'start ${high}; start ${low}'`);
  await site.sync();
  expect(findingsReport(await site.state()).clear.map(({ id }) => id)).toContain('mistuned');
  await expectPriority();
});

test('two entitlement levels divide a CPU as the contention calculator says', async () => {
  const units = { gold: 0.75, default: 0.25 };
  const ids = [
    await define(HOST, 'gold', { image: 'busy' }),
    await define(HOST, 'plain', { image: 'busy' }),
  ];
  const site = await onOneHost({ dedicatedSet: '', sharedSet: '3' });
  const gold = flavor(1, 1, { [ENTITLEMENT_SPECS[0]]: 'gold' }, { name: 'gold', memoryMiB: 32 });
  await changeCluster(ADMIN, 'configure', { name: site.name }, async (change) => {
    const { cluster } = change.state.catalog;
    await change.saveCluster({
      ...cluster,
      settings: { ...cluster.settings, entitlementLevels: units },
    });
    await change.saveItems('flavors', [gold]);
  });
  await site.succeed(resizeVm(ADMIN, site.name, ids[0], { flavor: 'gold' }));
  for (const id of ids) await site.start(id);
  await site.sync();
  expect((await site.vm(ids[0])).flavor.name).toBe('gold');

  const [ofGold, ofPlain] = await cpuPercents(HOST, ids);
  console.info({ ofGold, ofPlain });
  const state = await site.state();
  const { allotments } = contend(contendedHost(state, state.host(HOST)), {
    high: 100,
    others: 100,
  });
  const foretold = Math.max(...allotments.map(({ gets }) => gets));
  expect(foretold).toBeCloseTo(units.gold);
  expect(Math.abs(ofGold / (ofGold + ofPlain) - foretold)).toBeLessThan(0.1);
});
