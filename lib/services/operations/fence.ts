import { conflict } from '@/lib/model/errors';
import type { Actor } from '@/lib/model/user';
import { runtime } from '@/lib/platform/runtime';
import { authorise } from '../access';
import { audit } from '../audit';
import { wordsOf } from '../connections/cloud-of';
import { wakePlans } from '../plans/wake';
import { changeCluster } from '../store/cluster-change';
import { readCluster } from '../store/read-cluster';
import { driverOf } from './driver-of';
import { setHostStatus } from './host-status';

export const FENCERS = ['person', 'webhook'] as const;
export type Fencer = (typeof FENCERS)[number];

/**
 * Records that a host which is down is off, by the actor's word or the power webhook's. The host
 * is disabled first, so that it takes no VM if it starts again.
 */
export async function confirmHostOff(
  actor: Actor,
  cluster: string,
  name: string,
  by: Fencer,
): Promise<void> {
  authorise(actor, 'operate');
  const key = { name: cluster };
  const { state } = await readCluster(key);
  if (state.platform.lacks.evacuation) throw conflict(state.platform.lacks.evacuation);
  const isDown =
    state.host(name).spec.status === 'down' &&
    (await setHostStatus(actor, key, name, 'down')) === 'down';
  if (!isDown) throw conflict(`${name} is not down, so nothing was confirmed.`);
  if (by === 'webhook') await switchOff(actor, cluster, name);

  await changeCluster(actor, 'operate', key, async (change) => {
    const { spec } = change.state.host(name);
    if (spec.status !== 'down') throw conflict(`${name} answers again, so nothing was confirmed.`);
    const fence = {
      by: by === 'person' ? actor.email : 'The power webhook',
      at: new Date().toISOString(),
    };
    await change.saveItems('hosts', [{ ...spec, fence }]);
    await change.audit('host.fence', `${fence.by} confirmed that ${name} is off`);
    await wakePlans(change.tx, change.row.id);
  });
}

async function switchOff(actor: Actor, cluster: string, name: string): Promise<void> {
  const driver = await driverOf(await readCluster({ name: cluster }));
  if (!driver.fence) throw conflict('A simulated cluster has no power webhook.');
  try {
    await driver.fence(name);
  } catch (error) {
    const summary = `The power webhook did not confirm that ${name} is off. ${wordsOf(error)}`;
    await audit(runtime().db, actor, {
      action: 'host.fence-failed',
      summary,
      clusterName: cluster,
    });
    throw conflict(`${summary} Make sure of it yourself, and then confirm it.`);
  }
}
