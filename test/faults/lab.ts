import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { Api, findCloud } from '@/e2e/openstack/api';
import { restartHost } from '../labs/openstack';
import { eventually } from './support';

/** The name under which Nova records each kind of operation. */
const ACTIONS = {
  migrate: 'live-migration',
  evacuate: 'evacuate',
  resize: 'resize',
  confirm: 'confirmResize',
  revert: 'revertResize',
  stop: 'stop',
  start: 'start',
};
const hostOf = (server) => server['OS-EXT-SRV-ATTR:host'];

/** A lane's own Nova 31, started when a round first needs it, and without the lab's seeded servers. */
export class Lab {
  admin;
  config;

  constructor(
    private readonly folder,
    private readonly port,
  ) {}

  async start() {
    if (this.admin) return;
    await this.command('up');
    this.config = findCloud({
      OS_CLOUD: 'lab',
      OS_CLIENT_CONFIG_FILE: join(this.folder, 'clouds.yaml'),
    });
    this.admin = await new Api(this.config).signIn();
    await this.clear();
  }

  async dispose() {
    if (this.admin) await this.command('wipe');
  }

  servers = () => this.admin.list('/servers/detail?all_tenants=1', 'servers');
  services = () => this.admin.list('/os-services?binary=nova-compute', 'services');

  async setService(host, body) {
    const { id } = (await this.services()).find((each) => each.host === host);
    await this.admin.nova('PUT', `/os-services/${id}`, body);
  }

  /** `hosts` has the host of each server, by its name. */
  async boot(hosts) {
    const { flavors } = await this.admin.nova('GET', '/flavors');
    const { images } = await this.admin.call('image', 'GET', '/v2/images');
    const flavorRef = flavors.find(({ name }) => name === 'gp.small').id;
    for (const [name, host] of Object.entries(hosts))
      await this.admin.nova('POST', '/servers', {
        server: { name, host, flavorRef, imageRef: images[0].id, networks: 'none' },
      });
    await eventually('the servers to boot', async () =>
      (await this.servers()).every(({ status }) => status === 'ACTIVE'),
    );
  }

  async placements() {
    return Object.fromEntries((await this.servers()).map((each) => [each.name, hostOf(each)]));
  }

  async runningOn(host) {
    return (await this.servers()).filter(
      (each) => hostOf(each) === host && each.status !== 'SHUTOFF',
    );
  }

  /** Nova's own record of what it was asked is exactly what Headroom records as succeeded. */
  async checkCommands(operations) {
    for (const { id, name } of await this.servers()) {
      const actions = await this.admin.list(
        `/servers/${id}/os-instance-actions`,
        'instanceActions',
      );
      const asked = actions.map(({ action }) => action).filter((action) => action !== 'create');
      const ours = operations.filter(({ vmId, state }) => vmId === id && state === 'succeeded');
      assert.deepEqual(asked.sort(), ours.map(({ kind }) => ACTIONS[kind]).sort(), name);
    }
  }

  async clear() {
    for (const { host, status, forced_down } of await this.services()) {
      if (forced_down) await restartHost(this.admin, host);
      if (forced_down || status !== 'enabled')
        await this.setService(host, { status: 'enabled', forced_down: false });
    }
    for (const { id } of await this.servers()) await this.admin.nova('DELETE', `/servers/${id}`);
    await eventually('the servers to be deleted', async () => (await this.servers()).length === 0);
  }

  private command(name) {
    const env = {
      ...process.env,
      LAB_DIR: this.folder,
      LAB_PORT: String(this.port),
      LAB_MAX_LIMIT: '1000',
      LAB_MIGRATION_SECONDS: '1',
    };
    return promisify(execFile)('test/labs/openstack/lab-31', [name], { env });
  }
}
