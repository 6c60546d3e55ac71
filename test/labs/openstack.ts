import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { createConnection } from 'mysql2/promise';
import { findCloud } from '@/e2e/openstack/api';
import { grantStatements } from '@/lib/formats/nova-database/query';

const { LAB_DIR: folder = '/tmp/openstack-lab-31' } = process.env;
const PASSWORD = 'lab-password';
const DATABASE_PORT_OFFSET = 5;

export const labCloud = () =>
  findCloud({ OS_CLOUD: 'lab', OS_CLIENT_CONFIG_FILE: join(folder, 'clouds.yaml') });

/** The file that the lab's scheduler really reads, with its filters and PCI aliases. */
export const labSchedulerConf = () => ({
  name: 'scheduler/nova.conf',
  bytes: readFileSync(join(folder, 'etc/nova/nova.conf')),
});

const databasePort = () =>
  Number(readFileSync(join(folder, 'openstack-lab.port'), 'utf8')) + DATABASE_PORT_OFFSET;

const openDatabase = () =>
  createConnection({ host: '127.0.0.1', port: databasePort(), user: 'nova', password: PASSWORD });

/** The lab's clock cannot be set, so this moves a server's creation and deletion into the past. */
export async function backdateServer(id, { createdDaysAgo, deletedDaysAgo = 0 }) {
  const owner = await openDatabase();
  await owner.query(
    `UPDATE nova.instances SET created_at = created_at - INTERVAL ? DAY,
       launched_at = launched_at - INTERVAL ? DAY, deleted_at = deleted_at - INTERVAL ? DAY,
       terminated_at = terminated_at - INTERVAL ? DAY, updated_at = updated_at - INTERVAL ? DAY
     WHERE uuid = ?`,
    [createdDaysAgo, createdDaysAgo, deletedDaysAgo, deletedDaysAgo, deletedDaysAgo, id],
  );
  await owner.end();
}

/** Makes an account with no more than the manual's GRANT lines, and gives a connection's fields for it. */
export async function labDatabaseFields() {
  const owner = await openDatabase();
  const account = "headroom@'127.0.0.1'";
  await owner.query(`CREATE OR REPLACE USER ${account} IDENTIFIED BY 'reader-password'`);
  for (const grant of grantStatements('nova_api', ['nova'], account)) await owner.query(grant);
  await owner.end();
  return {
    databaseAddress: `127.0.0.1:${databasePort()}`,
    databaseUser: 'headroom',
    databasePassword: 'reader-password',
    databaseWithoutTls: true,
  };
}

/** Restarts a host's nova-compute, which then cleans up after its evacuations. `admin` is a signed-in `Api`. */
export async function restartHost(admin, host) {
  const { status } = await fetch(new URL(`/lab/restart/${host}`, admin.endpoint('compute')), {
    method: 'POST',
  });
  if (status !== 204) throw new Error(`The lab answered ${status} for a restart of ${host}.`);
}
