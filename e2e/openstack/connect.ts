import { labDatabaseFields } from '@/test/labs/openstack';
import { button, expect, field, main } from '../fixtures';
import { hostFiles } from './host-files';

/** Fills in the form for a new connection, as far as its last button. */
export async function describeCloud(page, cloud, cluster) {
  const { text, name, auth, ca = '' } = cloud.config;
  await page.goto('/connect');
  await field(page, 'Name').fill(cluster);
  await field(page, 'clouds.yaml or openrc').fill(text);
  await field(page, 'Cloud').fill(name);
  await field(page, 'Password or secret').fill(auth.password);
  await field(page, 'Private CA certificate').fill(ca);
  // Only the tests say when to sync.
  await field(page, 'Minutes between syncs').fill('1440');
}

export async function testConnection(page) {
  await button(page, 'Test connection').click();
  await expect(main(page)).toContainText('The connection works');
}

export async function describeLabDatabase(page) {
  const account = await labDatabaseFields();
  await field(page, 'Database address').fill(account.databaseAddress);
  await field(page, 'Database user').fill(account.databaseUser);
  await field(page, 'Database password').fill(account.databasePassword);
  await field(page, 'Without TLS').check();
}

export async function importFiles(page, cluster, files = hostFiles()) {
  const upload = async (fingerprint) => {
    const multipart = new FormData();
    for (const { name, bytes } of files) multipart.append('files', new Blob([bytes]), name);
    multipart.set('cluster', cluster);
    multipart.set('fingerprint', fingerprint);
    const headers = { 'x-requested-with': 'test' };
    const response = await page.request.post('/api/imports', { multipart, headers });
    await expect(response).toBeOK();
    return response.json();
  };
  await upload((await upload('')).fingerprint);
}
