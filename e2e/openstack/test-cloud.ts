import { randomUUID } from 'node:crypto';
import { expect } from '@playwright/test';
import { Api, findCloud } from './api';

export const hostOf = (server) => server['OS-EXT-SRV-ATTR:host'];
const isAtRest = (server) => !server['OS-EXT-STS:task_state'] && server.status !== 'BUILD';

/** Asks about once a second, until the answer is truthy, and gives it. */
export async function until(what, ask) {
  let answer = null;
  const isAnswered = async () => {
    answer = await ask();
    return Boolean(answer);
  };
  await expect.poll(isAnswered, { message: what, intervals: [1000], timeout: 300_000 }).toBe(true);
  return answer;
}

/** The cloud under test, with a project of the tests' own. `restore` undoes what they did. */
export class TestCloud {
  config = findCloud();
  /** Begins the name of everything that the tests create. */
  tag = `headroom-test-${randomUUID().slice(0, 6)}`;
  undo = [];

  async prepare() {
    const admin = await new Api(this.config).signIn();
    this.admin = admin;
    const { project } = await admin.identity('POST', '/projects', { project: { name: this.tag } });
    this.project = project;
    this.undo.push(() => admin.identity('DELETE', `/projects/${project.id}`));
    await this.makeAdmin(admin.token.user.id);
    const quota = `/os-quota-sets/${project.id}`;
    await admin.nova('PUT', quota, { quota_set: { instances: -1, cores: -1, ram: -1 } });
    this.undo.push(() => admin.nova('DELETE', quota));

    this.owner = await new Api(this.config, { projectId: project.id }).signIn();
    this.image =
      process.env.HEADROOM_TEST_IMAGE ??
      (await admin.call('image', 'GET', '/v2/images')).images[0].id;
    this.network =
      process.env.HEADROOM_TEST_NETWORK ??
      (await admin.call('network', 'GET', '/v2.0/networks')).networks[0].id;

    const [servers, services] = [await this.servers(), await this.services()];
    this.undo.push(
      () => this.moveBack(servers),
      () => this.enable(services.filter(({ status }) => status === 'enabled')),
      () => this.deleteFlavors(),
      () => this.deleteOwnServers(),
    );
  }

  async restore() {
    const failures = [];
    for (const step of this.undo.splice(0).reverse())
      await step().catch((error) => failures.push(error.message));
    expect(failures, 'what could not be undone').toEqual([]);
  }

  servers = () => this.admin.list('/servers/detail?all_tenants=1', 'servers');
  ownServers = () => this.owner.list('/servers/detail', 'servers');
  flavors = () => this.admin.list('/flavors/detail?is_public=None', 'flavors');
  services = () => this.admin.list('/os-services?binary=nova-compute', 'services');
  server = async (id) => (await this.admin.nova('GET', `/servers/${id}`)).server;
  service = async (host) => (await this.services()).find((service) => service.host === host);
  act = (id, body) => this.admin.nova('POST', `/servers/${id}/action`, body);
  setMetadata = (id, metadata) => this.admin.nova('PUT', `/servers/${id}/metadata`, { metadata });
  setService = ({ id }, status) => this.admin.nova('PUT', `/os-services/${id}`, { status });

  async lastMigration(id) {
    const migrations = await this.admin.list(`/os-migrations?instance_uuid=${id}`, 'migrations');
    return migrations.sort((a, b) => b.id - a.id)[0];
  }

  atRest(id) {
    return until(`server ${id} to come to rest`, async () => {
      const server = await this.server(id);
      return isAtRest(server) && server;
    });
  }

  /** Gives the server once it is active or in error. With no `host`, Nova chooses. */
  async boot(name, flavorRef, host, more = {}) {
    const server = {
      name: `${this.tag}-${name}`,
      flavorRef,
      imageRef: this.image,
      networks: 'none',
      host,
      ...more,
    };
    return this.atRest((await this.owner.nova('POST', '/servers', { server })).server.id);
  }

  async deleteOwnServers() {
    for (const { id } of await this.ownServers()) await this.admin.nova('DELETE', `/servers/${id}`);
    await until('the servers to be deleted', async () => (await this.ownServers()).length === 0);
  }

  /** A second administrator, whose tokens a test may revoke. */
  async addUser() {
    const login = { name: this.tag, password: randomUUID() };
    const { user } = await this.admin.identity('POST', '/users', { user: login });
    this.undo.push(() => this.admin.identity('DELETE', `/users/${user.id}`));
    await this.makeAdmin(user.id);
    return { id: user.id, password: login.password };
  }

  async makeAdmin(userId) {
    const [role] = (await this.admin.identity('GET', '/roles?name=admin')).roles;
    await this.admin.identity(
      'PUT',
      `/projects/${this.project.id}/users/${userId}/roles/${role.id}`,
    );
  }

  async deleteFlavors() {
    const ours = (await this.flavors()).filter(({ name }) => name.startsWith(this.tag));
    for (const { id } of ours) await this.admin.nova('DELETE', `/flavors/${id}`);
  }

  async enable(services) {
    const disabled = (await this.services()).filter(({ status }) => status !== 'enabled');
    for (const service of services.filter(({ id }) => disabled.some((each) => each.id === id)))
      await this.setService(service, 'enabled');
  }

  /** Plans move servers that were there before. They go back to their hosts, on new pins. */
  moveBack(before) {
    // One may have to wait for another to leave.
    return until('the servers to be back on their hosts', async () => {
      const now = new Map((await this.servers()).map((server) => [server.id, hostOf(server)]));
      const strays = before.filter((each) => now.has(each.id) && now.get(each.id) !== hostOf(each));
      for (const server of strays) await this.moveTo(server.id, hostOf(server));
      return strays.length === 0;
    });
  }

  async moveTo(id, host) {
    if ((await this.atRest(id)).status === 'ACTIVE')
      await this.act(id, { 'os-migrateLive': { host, block_migration: 'auto' } });
    // There is no live way back to an older hypervisor or CPU.
    if (hostOf(await this.atRest(id)) !== host) await this.act(id, { migrate: { host } });
    if ((await this.atRest(id)).status === 'VERIFY_RESIZE')
      await this.act(id, { confirmResize: null });
    await this.atRest(id);
  }
}
