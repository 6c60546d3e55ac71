import { createHmac } from 'node:crypto';
import { demoCloud } from '@/lib/drivers/simulated/demo-cloud';
import { conflict, HeadroomError } from '@/lib/model/errors';
import type { Snapshot } from '@/lib/model/snapshot';
import { ROLES, type Role } from '@/lib/model/user';
import { runtime } from '@/lib/platform/runtime';
import { SYSTEM } from './access';
import { compareWith, publish } from './import/publish';
import { inNewCluster } from './inventory/clusters';
import { hasUsers } from './people/first-admin';
import { insertUser, withHashedPassword } from './people/passwords';
import { signIn } from './people/sessions';
import { makeRoom } from './plans/make-room';
import { launchVms } from './vms/start';

const MARK = { key: 'demo', value: 'seeded' };
const TENANT_PROJECT = 'web';

export function isDemo(): boolean {
  return runtime().settings.demo;
}

export async function holdsDemo(): Promise<boolean> {
  return (await runtime().db.installation.count({ where: MARK })) > 0;
}

/** The password is derived from the installation's secret, so there is no default to leak. */
function demoUser(role: Role) {
  return {
    role,
    name: 'Demo user',
    email: `${role}@demo.example`,
    password: createHmac('sha256', runtime().secret).update(`demo ${role}`).digest('hex'),
  };
}

/** Adds the demo cloud and one user of each role to a database that has no users. */
export async function seedDemo(): Promise<void> {
  if (await hasUsers()) {
    throw conflict(
      'This database is in real use, and a demo would let anyone sign in to it. ' +
        'Give the demo its own HEADROOM_DATA_DIR or DATABASE_URL.',
    );
  }
  const users = await Promise.all(ROLES.map((role) => withHashedPassword(demoUser(role))));
  const cloud = demoCloud();
  await inNewCluster(SYSTEM, cloud.cluster, async (change) => {
    const { tx, row } = change;
    await publish(change, cloud, compareWith(change.state, cloud));
    for (const user of users) {
      const userId = await insertUser(tx, user);
      if (user.role !== 'tenant') continue;
      await tx.projectMember.create({
        data: { clusterId: row.id, projectName: TENANT_PROJECT, userId },
      });
    }
    await tx.installation.create({ data: MARK });
    await change.audit('cluster.create', 'Created the demo cloud');
  });
  await beginHistory(cloud);
}

/** A start and a plan, so that the pages about those have something to show. */
async function beginHistory({ cluster }: Snapshot): Promise<void> {
  await launchVms(SYSTEM, cluster.name, {
    name: 'status-page',
    flavor: 'm2.small',
    project: TENANT_PROJECT,
  });
  await makeRoom(SYSTEM, cluster.name, {
    newVm: { name: 'assembly', flavor: 'c2.24', project: 'genomics' },
  });
}

export async function signInToDemo(role: Role): Promise<string[]> {
  if (!isDemo()) throw new HeadroomError('forbidden', 'One-click sign-in works only in the demo.');
  const { email, password } = demoUser(role);
  return signIn(email, password);
}
