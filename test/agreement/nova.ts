import { setTimeout as sleep } from 'node:timers/promises';
import { Api } from '@/e2e/openstack/api';
import { labCloud } from '../labs/openstack';

const PATIENCE_MS = 120_000;
const GROUP_POLICIES = ['anti-affinity', 'affinity'];

/** Another user of the cloud, who shares no code with Headroom. It also reads off what Nova decided. */
export class Nova {
  /** The id of the SR-IOV port of each server that has one. */
  ports = new Map();

  async signIn() {
    this.api = await new Api(labCloud()).signIn();
    this.images = (await this.api.call('image', 'GET', '/v2/images')).images;
    [this.network] = (await this.api.call('network', 'GET', '/v2.0/networks')).networks;
    await this.cleanUp();
    this.groups = [];
    for (const policy of GROUP_POLICIES) {
      const server_group = { name: `walk-${policy}`, policy };
      this.groups.push(
        (await this.api.nova('POST', '/os-server-groups', { server_group })).server_group,
      );
    }
  }

  async cleanUp() {
    const isOurs = ({ name }) => name.startsWith('walk-');
    for (const { id } of (await this.api.list('/servers', 'servers')).filter(isOurs))
      await this.delete(id);
    for (const { id } of (await this.api.list('/os-server-groups', 'server_groups')).filter(isOurs))
      await this.api.nova('DELETE', `/os-server-groups/${id}`);
  }

  /** Null if Nova refuses the request at once. */
  async boot({ name, flavor, image, host, zone, group, hasPort }) {
    const port = hasPort && (await this.createPort());
    const server = {
      name,
      flavorRef: flavor.cloudId,
      imageRef: image.id,
      networks: port ? [{ port }] : 'none',
      host,
      availability_zone: zone,
    };
    const reply = await this.ask('POST', '/servers', {
      server,
      'os:scheduler_hints': { group: group?.id },
    });
    if (port) this.ports.set(reply?.server.id, port);
    if (!reply) return this.deletePortOf(undefined);
    await this.atRest(reply.server.id);
    return reply.server.id;
  }

  async createPort() {
    const port = {
      network_id: this.network.id,
      tenant_id: this.api.token.project.id,
      'binding:vnic_type': 'direct',
    };
    return (await this.api.call('network', 'POST', '/v2.0/ports', { port })).port.id;
  }

  async deletePortOf(id) {
    if (this.ports.has(id))
      await this.api.call('network', 'DELETE', `/v2.0/ports/${this.ports.get(id)}`);
    this.ports.delete(id);
    return null;
  }

  async move(id, host, cold) {
    await this.act(
      id,
      cold ? { migrate: { host } } : { 'os-migrateLive': { host, block_migration: 'auto' } },
    );
    if ((await this.atRest(id)).status !== 'VERIFY_RESIZE') return;
    await this.act(id, { confirmResize: null });
    await this.until(async () => (await this.server(id)).status !== 'VERIFY_RESIZE');
  }

  async stop(id) {
    await this.act(id, { 'os-stop': null });
    await this.atRest(id);
  }

  async delete(id) {
    await this.api.nova('DELETE', `/servers/${id}`);
    await this.until(
      async () => (await this.api.callOnce('compute', 'GET', `/servers/${id}`)).status === 404,
    );
    await this.deletePortOf(id);
  }

  /** The server's host and NUMA nodes. Null for one that is in error, or was never created. */
  async placeOf(id) {
    const server = id && (await this.server(id));
    if (!server || server.status === 'ERROR') return null;
    const { nodes } = await this.api.nova('GET', `/servers/${id}/topology`);
    return { host: server['OS-EXT-SRV-ATTR:host'], nodes: nodes.map((node) => node.host_node) };
  }

  act = (id, body) => this.ask('POST', `/servers/${id}/action`, body);
  server = async (id) => (await this.api.nova('GET', `/servers/${id}`)).server;

  async ask(method, path, body) {
    try {
      return await this.api.nova(method, path, body);
    } catch (error) {
      if (/answered 40[039]/.test(error.message)) return null;
      throw error;
    }
  }

  atRest(id) {
    return this.until(async () => {
      const server = await this.server(id);
      return server.status !== 'BUILD' && !server['OS-EXT-STS:task_state'] && server;
    });
  }

  async until(ask) {
    for (const deadline = Date.now() + PATIENCE_MS; Date.now() < deadline; ) {
      await sleep(250);
      const answer = await ask();
      if (answer) return answer;
    }
    throw new Error('Nova did not come to rest.');
  }
}
