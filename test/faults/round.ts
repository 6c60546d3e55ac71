import assert from 'node:assert/strict';
import { readSnapshot } from '@/lib/formats/snapshot-file';
import { runtime } from '@/lib/platform/runtime';
import { allowActions, connectNewCluster } from '@/lib/services/connections/connect';
import { requestSync } from '@/lib/services/sync/request';
import { startCloud } from './cloud';
import { eventually, OPERATOR } from './support';

const PAGES = ['', '/vms', '/plans'];

/** One fault on a cluster of its own, and what must hold afterwards. */
export class Round {
  /** What the fault hit, for the report. */
  readonly notes = [];
  /** Processes that the round has killed. No other may end. */
  readonly killed = new Set();
  /** A round has the oVirt stand-in or the lab, or neither. */
  cloud;
  lab;
  /** Gives the host of each VM, as every server must show it in the end. */
  truth;

  constructor(
    readonly deployment,
    readonly cluster,
    readonly random,
  ) {}

  get inCluster() {
    return { cluster: { name: this.cluster } };
  }

  async connect(hosts, vms) {
    this.cloud = await startCloud(this.random, hosts, vms);
    this.truth = this.cloud.placements;
    const { platform, url, username, password } = this.cloud.access;
    await this.connectTo({ platform, url, username, password });
  }

  async connectToLab(hostsOfServers) {
    this.lab = this.deployment.lab;
    await this.lab.start();
    await this.lab.boot(hostsOfServers);
    this.truth = () => this.lab.placements();
    await this.connectTo({
      platform: 'openstack',
      credentials: this.lab.config.text,
      cloud: 'lab',
    });
  }

  private async connectTo(form) {
    // No scheduled sync comes to the rescue within a round.
    await connectNewCluster(OPERATOR, this.cluster, { ...form, syncMinutes: 60 });
    await allowActions(OPERATOR, this.cluster, true);
    await this.syncedSince(new Date(0));
    // Fills both servers' caches, so that they have something to go stale.
    await this.placementsShown();
  }

  connection() {
    return runtime().db.connection.findFirstOrThrow({ where: this.inCluster });
  }

  /** Gives the time of the request, once that is acknowledged. */
  async askForSync() {
    const askedAt = new Date();
    await requestSync(OPERATOR, this.cluster, 'full');
    return askedAt;
  }

  syncedSince(time) {
    return eventually('a sync', async () => {
      const { syncedAt, error } = await this.connection();
      assert.equal(error, null);
      return syncedAt && syncedAt >= time;
    });
  }

  operations(where = {}) {
    return runtime().db.operation.findMany({ where: { ...this.inCluster, ...where } });
  }

  async vmsShown(server) {
    const response = await this.deployment.fetch(server, `/clusters/${this.cluster}/snapshot`);
    assert.equal(response.status, 200);
    return readSnapshot(await response.json()).vms;
  }

  /** One for each server. */
  placementsShown() {
    return Promise.all(
      this.deployment.servers.map(async (server) => {
        const vms = await this.vmsShown(server);
        return Object.fromEntries(vms.map((vm) => [vm.name, vm.placement?.host ?? null]));
      }),
    );
  }

  async kill(member) {
    this.killed.add(member);
    await member.stop('SIGKILL');
  }

  async check() {
    for (const member of this.deployment.members)
      assert(member.pid || this.killed.has(member), 'A process ended by itself.');
    await this.deployment.revive();
    await this.checkClaims();
    await (this.cloud ?? this.lab)?.checkCommands(await this.operations({ vmId: { not: null } }));
    const truth = await this.truth();
    for (const shown of await this.placementsShown()) assert.deepEqual(shown, truth);
    for (const server of this.deployment.servers) await this.checkPages(server);
  }

  private async checkClaims() {
    assert.deepEqual(await this.operations({ finishedAt: null }), []);
    const claims = await runtime().db.$queryRaw`
      SELECT v.id FROM "Vm" v JOIN "Cluster" c ON c.id = v."clusterId"
      WHERE c.name = ${this.cluster} AND v.claim <> 'null'
      UNION ALL SELECT "operationId" FROM "CpuClaim"`;
    assert.deepEqual(claims, [], 'A claim has leaked.');
  }

  private async checkPages(server) {
    assert.equal((await this.deployment.fetch(server, '/api/health')).status, 200);
    const page = `/clusters/${this.cluster}${this.random.pick(PAGES)}`;
    const response = await this.deployment.fetch(server, page);
    const html = await response.text();
    assert.equal(response.status, 200, page);
    // A page that fails after it has begun to stream still answers 200, with an error's digest.
    assert(html.includes('<h1') && !html.includes('data-dgst'), `${page} shows an error.`);
  }

  async cleanUp() {
    await this.deployment.revive();
    const { db } = runtime();
    await eventually('the cluster to be deleted', () =>
      db.$transaction([
        db.vm.deleteMany({ where: this.inCluster }),
        db.cluster.deleteMany({ where: { name: this.cluster } }),
      ]),
    );
    await this.cloud?.close();
    await this.lab?.clear();
  }
}
