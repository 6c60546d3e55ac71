import { randomUUID } from 'node:crypto';
import { onTestFinished, vi } from 'vitest';
import { openCloud } from '@/lib/drivers/open-cloud';
import { hostSchema } from '@/lib/model/host';
import { layoutFromTotals } from '@/lib/model/partly-known';
import { runtime } from '@/lib/platform/runtime';
import { allowActions, connectNewCluster } from '@/lib/services/connections/connect';
import { viewConnection } from '@/lib/services/connections/view';
import { getItem } from '@/lib/services/inventory/catalog';
import { saveHost } from '@/lib/services/inventory/hosts';
import { requestSync } from '@/lib/services/sync/request';
import { syncCluster } from '@/lib/services/sync/sync-cluster';
import { GIB, pinned, pinnedHost, snapshot, vm } from './builders';
import { ADMIN } from './services';

/*
 * A cloud whose every answer a test decides, for the timings and faults that a real one does not
 * give to order. A test file that uses it calls `vi.mock('@/lib/drivers/open-cloud')`.
 */

export const PASSWORD = 'correct-horse-battery';

export function openrc({ password = PASSWORD, url = 'http://127.0.0.1:5000/v3' } = {}) {
  const values = { AUTH_URL: url, USERNAME: 'admin', PASSWORD: password, PROJECT_NAME: 'admin' };
  const domains = { USER_DOMAIN_NAME: 'Default', PROJECT_DOMAIN_NAME: 'Default' };
  return Object.entries({ ...values, ...domains })
    .map(([key, value]) => `export OS_${key}=${value}`)
    .join('\n');
}

/** A host as Nova reports it. */
export function totals(name, { dedicatedCpus = 8, ...rest } = {}) {
  const layout = layoutFromTotals({ dedicatedCpus, sharedCpus: 0, memoryMiB: 64 * GIB });
  return hostSchema.parse({ name, ...layout, reservedMemoryMiB: 0, ...rest });
}

export const P2 = pinned(2, 1, {}, { cloudId: 'f2' });

export const at = (host, pins, cell = 0) => ({ host, cells: [{ cell, pins }] });

export function server(id, placement, rest = {}) {
  return { ...vm(id, P2), state: 'running', placement, cloudId: id, publicIp: false, ...rest };
}

export function deferred() {
  const gate = {};
  gate.promise = new Promise((resolve, reject) => Object.assign(gate, { resolve, reject }));
  return gate;
}

/** Connects a new cluster to a cloud with hosts a and b, and VM v on a, and syncs it. */
export async function connected({
  actions = false,
  layouts = false,
  choices = { image: 'debian' },
  parts = {},
} = {}) {
  const { cluster: _cluster, ...lists } = snapshot([totals('a'), totals('b')], {
    projects: [{ name: 'default', cloudId: 'p1' }],
    flavors: [P2],
    vms: [server('v', at('a', [0, 1]))],
    ...parts,
  });
  const world = { ...lists, createdBy: {}, novaReleases: [26], policy: null, notes: [] };
  let reads = 0;
  const picture = (rest = {}) =>
    structuredClone({
      ...world,
      hasAllVms: true,
      deletedVmIds: [],
      cursor: `c${++reads}`,
      ...rest,
    });
  const cloud = {
    check: vi.fn(async () => ({ ok: true, summary: 'Scripted', choices: {} })),
    read: vi.fn(async () => picture()),
    send: vi.fn(async () => 'receipt'),
    observe: vi.fn(async () => ({ state: 'running', progress: 0.5 })),
    abort: vi.fn(async () => {}),
    setHostStatus: vi.fn(async (_host, status) => status),
    answersSince: vi.fn(async () => true),
    fence: vi.fn(async () => {}),
    catalog: {
      saveFlavor: vi.fn(),
      deleteFlavor: vi.fn(),
      changeMembers: vi.fn(),
      saveProject: vi.fn(),
      apply: vi.fn(),
      forgetNames: vi.fn(),
    },
    close: async () => {},
  };
  vi.mocked(openCloud).mockReturnValue(cloud);

  const name = `cloud-${randomUUID()}`;
  await connectNewCluster(ADMIN, name, {
    platform: 'openstack',
    credentials: openrc(),
    ...choices,
  });
  const { id } = await runtime().db.cluster.findUniqueOrThrow({ where: { name } });

  // Later test files run the schedule and the jobs, and must not find this cluster.
  onTestFinished(async () => {
    const { db } = runtime();
    await db.operation.deleteMany({ where: { cluster: { connection: { isNot: null } } } });
    await db.connection.deleteMany();
  });

  /** Does what the job would, and gives the connection as pages then see it. */
  async function sync(kind = 'changes') {
    await requestSync(ADMIN, name, kind);
    await syncCluster(id);
    return viewConnection(ADMIN, name);
  }

  /** Begins a sync that has read the cloud as it is now, and ends it when asked. */
  async function beginSync(rest) {
    const [began, gate, seen] = [deferred(), deferred(), picture(rest)];
    cloud.read.mockImplementationOnce(async (_cursor, onProgress) => {
      onProgress({ stage: 'Reading servers', done: 1, total: 2 });
      began.resolve();
      await gate.promise;
      return seen;
    });
    const running = sync();
    await began.promise;
    return () => {
      gate.resolve();
      return running;
    };
  }

  await sync();
  if (actions) await allowActions(ADMIN, name, true);
  for (const host of layouts ? ['a', 'b'] : []) {
    const { revision } = await getItem(ADMIN, name, 'hosts', host);
    await saveHost(ADMIN, name, pinnedHost(host, { nodes: 2, cpus: 4, gib: 32 }), revision);
  }
  return { name, id, cloud, world, picture, sync, beginSync };
}
