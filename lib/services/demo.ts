import { demoCloud } from '@/lib/drivers/simulated/demo-cloud';
import { range } from '@/lib/model/collections';
import { addDays, DAY_MS, dateOf } from '@/lib/model/dates';
import { conflict, HeadroomError } from '@/lib/model/errors';
import type { Snapshot } from '@/lib/model/snapshot';
import { ROLES, type Role } from '@/lib/model/user';
import { runtime } from '@/lib/platform/runtime';
import { SYSTEM } from './access';
import { fileRequest } from './allocations/file-request';
import { compareWith, publish } from './import/publish';
import { inNewCluster } from './inventory/clusters';
import { createRun } from './maintenance/control';
import { hasUsers } from './people/first-admin';
import { insertUser } from './people/passwords';
import { beginSession } from './people/sessions';
import { makeRoom } from './plans/make-room';
import { seedUsageHistory } from './usage/demo-history';
import { launchVms } from './vms/start';

const MARK = { key: 'demo', value: 'seeded' };
const TENANT_PROJECTS = ['web', 'pt-1042'];

export function isDemo(): boolean {
  return runtime().settings.demo;
}

export async function holdsDemo(): Promise<boolean> {
  return (await runtime().db.installation.count({ where: MARK })) > 0;
}

/** Has no password, so there is no default to leak. */
function demoUser(role: Role) {
  return { role, name: 'Demo user', email: `${role}@demo.example` };
}

/** Of several processes that start at once, one seeds, and the others wait until it has. */
export function ensureDemo(onSeeding = () => {}): Promise<void> {
  return runtime().takeTurn(async () => {
    if (await holdsDemo()) return;
    onSeeding();
    await seedDemo();
  });
}

/** Adds the demo cloud and one user of each role to a database that has no users. */
export async function seedDemo(): Promise<void> {
  if (await hasUsers()) {
    throw conflict(
      'This database is in real use, and a demo would let anyone sign in to it. ' +
        'Give the demo its own HEADROOM_DATA_DIR or DATABASE_URL.',
    );
  }
  const cloud = demoCloud();
  const clusterId = await inNewCluster(SYSTEM, cloud.cluster, async (change) => {
    const { tx, row } = change;
    await publish(change, cloud, compareWith(change.state, cloud));
    for (const user of ROLES.map(demoUser)) {
      const userId = await insertUser(tx, user);
      if (user.role !== 'tenant') continue;
      await tx.projectMember.createMany({
        data: TENANT_PROJECTS.map((projectName) => ({
          clusterId: row.id,
          projectName,
          userId,
          isManager: true,
        })),
      });
    }
    await tx.installation.create({ data: MARK });
    await change.audit('cluster.create', 'Created the demo cloud');
    return row.id;
  });
  await seedUsageHistory(clusterId);
  await beginHistory(cloud);
  await fileDemoRequests(cloud.cluster.name);
}

/** A start, a plan and a maintenance run, so that the pages about those have something to show. */
async function beginHistory({ cluster }: Snapshot): Promise<void> {
  await launchVms(SYSTEM, cluster.name, {
    name: 'status-page',
    flavor: 'm2.small',
    project: 'web',
  });
  await makeRoom(SYSTEM, cluster.name, {
    newVm: { name: 'assembly', flavor: 'c2.24', project: 'genomics' },
  });
  await createRun(SYSTEM, cluster.name, {
    reason: 'Kernel update',
    hosts: range(8, 18).map((number) => `cmp-${String(number).padStart(2, '0')}`),
    maxHostsOut: 2,
    // The demo is too full for that.
    failureReserve: false,
    window: { from: '22:00', until: '05:00' },
    timeZone: 'Europe/Paris',
    seconds: 2,
  });
}

/** One that has waited too long, and one that asks for more than there is. */
async function fileDemoRequests(cluster: string): Promise<void> {
  const { db } = runtime();
  const as = (role: Role) => db.user.findFirstOrThrow({ where: { role } });
  const endsOn = addDays(dateOf(new Date()), 365);
  const firstProject = {
    cluster,
    project: 'imaging',
    isFirst: true,
    allocation: { quota: { vms: 4, vcpus: 16, memoryMiB: 98_304 }, classes: ['memory'], endsOn },
    justification: 'Stitching one microscope slide holds about 35 GiB in memory, on few cores.',
  };
  await fileRequest(await as('tenant'), firstProject, new Date(Date.now() - 15 * DAY_MS));
  await fileRequest(await as('admin'), {
    cluster,
    project: 'genomics',
    allocation: {
      quota: { vcpus: 1600, memoryMiB: 6 * 1024 ** 2 },
      classes: ['compute', 'gpu', 'memory'],
      endsOn,
    },
    justification:
      'A second sequencer doubles the alignment load, and assembly needs the memory class.',
  });
}

export async function signInToDemo(role: Role): Promise<string[]> {
  if (!isDemo()) throw new HeadroomError('forbidden', 'One-click sign-in works only in the demo.');
  const { email } = demoUser(role);
  const user = await runtime().db.user.findFirst({ where: { email, disabled: false } });
  if (!user) throw conflict(`${email} has been disabled or deleted.`);
  return beginSession(user.id);
}
