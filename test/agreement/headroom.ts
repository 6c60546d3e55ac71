import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { doubtAbout } from '@/lib/capacity/doubt';
import { accessFrom } from '@/lib/drivers/access';
import { openCloud } from '@/lib/drivers/open-cloud';
import { readFile } from '@/lib/formats/read-file';
import { clusterSchema } from '@/lib/model/cluster';
import { cached } from '@/lib/model/collections';
import { enteredSchema } from '@/lib/model/connection';
import { emptySnapshot } from '@/lib/model/snapshot';
import { prepareChecks, shortagesOn } from '@/lib/scheduler/checks';
import { knownHost } from '@/lib/scheduler/filters/known-host';
import { activeFilters, describeShortage } from '@/lib/scheduler/policy';
import { requestFor } from '@/lib/scheduler/request';
import { settleOn } from '@/lib/scheduler/schedule';
import { ClusterState } from '@/lib/scheduler/state/cluster-state';
import { uncheckedOf, unmodelledForVms } from '@/lib/scheduler/unmodelled';
import { outlineFiles } from '@/lib/services/import/outline';
import { needsSync } from '@/lib/services/operations/finish';
import { seatStandIns } from '@/lib/services/store/stand-ins';
import { mergePicture } from '@/lib/services/sync/merge';
import { withReport } from '@/lib/services/sync/with-report';
import { labCloud, labDatabaseFields, labSchedulerConf } from '../labs/openstack';

const NOTHING_MEANWHILE = {
  newerVmIds: new Set(),
  newer: { hosts: new Set(), flavors: new Set(), aggregates: new Set(), projects: new Set() },
  catalogChanged: false,
  createdVmIds: new Map(),
  settling: [],
};

/** Headroom's driver, sync and scheduler, with the cluster kept in memory. It has no host's files. */
export class Headroom {
  clouds = new Map();
  cursor = null;
  state = new ClusterState(
    emptySnapshot(
      clusterSchema.parse({
        name: 'lab',
        settings: { policyAssumed: true, priorityEnforced: false },
      }),
    ),
  );

  async connect(network) {
    const fields = { platform: 'openstack', credentials: labCloud().text, cloud: 'lab', network };
    this.access = accessFrom(enteredSchema.parse({ ...fields, ...(await labDatabaseFields()) }));
    await this.sync();
    const { name, bytes } = labSchedulerConf();
    const options = { hosts: '', memoryMiB: null, isConnected: true };
    this.adopt(outlineFiles(this.state, [readFile(name, bytes)], options).after);
  }

  /** A connection creates servers from one image. */
  cloudFor(image = null) {
    return cached(this.clouds, image, () => openCloud({ ...this.access, image }));
  }

  async sync() {
    const picture = await this.cloudFor().read(this.cursor);
    this.cursor = picture.cursor;
    this.adopt(mergePicture(this.state, picture, NOTHING_MEANWHILE).after);
  }

  adopt(snapshot) {
    this.state = new ClusterState(snapshot);
    seatStandIns(this.state, this.state.hosts);
  }

  /** What Nova will answer for a VM on one host, by Nova's rules alone. */
  predict(vm, hostName) {
    const { state } = this;
    const host = state.host(hostName);
    const request = requestFor(state, vm);
    const filters = activeFilters(state.policy).filter(
      (filter) => state.platform.enforces.includes(filter.id) || filter === knownHost,
    );
    const shortages = shortagesOn(prepareChecks(state, request, filters), host);
    const why = shortages.map(describeShortage).join(' ');
    if (shortages.length > 0)
      return { answer: doubtAbout(state, request)(host) ? 'cannot tell' : 'no', why };
    // Whether a GPU's driver can migrate is no decision of Nova's, so Headroom is held to its yes.
    const unchecked = uncheckedOf(state, request, host).filter((kind) => kind !== 'vgpu');
    const doubts = [...unmodelledForVms(state, [vm]), ...unchecked];
    const placement = settleOn(state, request, host);
    return { answer: doubts.length > 0 ? 'cannot tell' : 'yes', why: doubts.join(), placement };
  }

  /** The product would wait before it sent this, and cannot tell what Nova would say meanwhile. */
  async markDelays(vm, predictions) {
    for (const [host, { answer, placement }] of predictions) {
      if (answer !== 'yes') continue;
      const why = await this.cloudFor().whyWait({ vm: { ...vm, claim: placement } });
      if (why) predictions.set(host, { answer: 'cannot tell', why });
    }
  }

  /** Carries a step out, and then knows only what it has read back, unless the product would sync too. */
  async carryOut(kind, vm, { placement = null, cold = false, image = null } = {}) {
    const cloud = this.cloudFor(image);
    const command = {
      operationId: randomUUID(),
      kind,
      vm: { ...vm, claim: placement },
      cold,
      sentAt: new Date(),
      receipt: null,
    };
    command.receipt = await cloud.send(command);
    let seen = { state: 'running' };
    while (seen.state === 'running') {
      await sleep(400);
      seen = await cloud.observe(command);
    }
    const { cloudId = vm.cloudId } = seen.report ?? {};
    const { movesCold: _forThisMove, ...stored } = vm;
    const others = [...this.state.vms.values()].filter(({ id }) => id !== vm.id);
    const after =
      seen.report && kind !== 'delete' ? [{ ...withReport(stored, seen.report), id: cloudId }] : [];
    this.adopt({ ...this.state.toSnapshot(), vms: [...others, ...after] });
    if (seen.state !== 'succeeded' || needsSync(kind, vm)) await this.sync();
    return cloudId;
  }

  close = () => Promise.all([...this.clouds.values()].map((cloud) => cloud.close()));
}
