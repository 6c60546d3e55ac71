import { type HostMap, hostMap } from '@/lib/capacity/host-map';
import { notFound } from '@/lib/model/errors';
import type { Actor } from '@/lib/model/user';
import type { Vm } from '@/lib/model/vm';
import { runtime } from '@/lib/platform/runtime';
import { zoneInDoubt } from '@/lib/scheduler/filters/zone';
import { whyNoAnswer } from '@/lib/scheduler/resize';
import type { ClusterState } from '@/lib/scheduler/state/cluster-state';
import { authorise } from '../access';
import { type FoundOperation, findOperations } from '../operations/list';
import { viewCluster } from '../store/read-cluster';
import { untilChanged } from '../store/remember';
import type { DecisionSummary } from '../vms/decisions';
import { whyNotAdmittedToday } from '../vms/draft';

export interface VmSummary {
  vm: Vm;
  /** As `vmStatus` gives it. */
  status: string;
  /** Where it holds room, or is starting. */
  host: string | null;
  /** The zone that it may have asked for, where that is not known. */
  zoneInDoubt: string | undefined;
}

function summarise(state: ClusterState, vm: Vm): VmSummary {
  const host = state.roomOf(vm)?.host ?? null;
  return { vm, status: state.statusOf(vm), host, zoneInDoubt: zoneInDoubt(state, vm) };
}

/** With the cluster's revision at the time. */
export async function listVms(
  actor: Actor,
  cluster: string,
): Promise<{ vms: VmSummary[]; revision: number }> {
  const { row, state } = await viewCluster(actor, cluster);
  const vms = untilChanged('vms', state, () =>
    Array.from(state.vms.values(), (vm) => summarise(state, vm)),
  );
  return { vms, revision: row.revision };
}

/** Why a stopped VM may not start today whatever room there is, by id. */
export async function listBarredVms(actor: Actor, cluster: string): Promise<Map<string, string>> {
  const { state } = await viewCluster(actor, cluster);
  const barred = new Map<string, string>();
  for (const vm of state.vms.values()) {
    const reason = vm.state === 'stopped' && whyNotAdmittedToday(state, vm);
    if (reason) barred.set(vm.id, reason);
  }
  return barred;
}

export interface VmDetail extends VmSummary {
  whyNotAdmitted: string | null;
  /** Why its resize can be neither confirmed nor reverted now. */
  whyNoAnswer: string | null;
  /** That of its host. */
  map: HostMap | null;
  revision: number;
}

export async function getVm(actor: Actor, cluster: string, id: string): Promise<VmDetail> {
  const { row, state } = await viewCluster(actor, cluster);
  const summary = summarise(state, state.vm(id));
  return {
    ...summary,
    whyNotAdmitted: whyNotAdmittedToday(state, summary.vm),
    whyNoAnswer: whyNoAnswer(state, summary.vm),
    map: summary.host === null ? null : hostMap(state.host(summary.host)),
    revision: row.revision,
  };
}

const LATEST = 20;

export interface VmHistory {
  /** What an edit form must send back. */
  revision: number;
  operations: FoundOperation[];
  decisions: DecisionSummary[];
}

export async function viewVmHistory(
  actor: Actor,
  cluster: string,
  vmId: string,
): Promise<VmHistory> {
  authorise(actor, 'see-clusters');
  const { db } = runtime();
  const vm = await db.vm.findFirst({
    where: { cluster: { name: cluster }, id: vmId },
    select: { clusterId: true, revision: true },
  });
  if (!vm) throw notFound('That VM');
  const where = { clusterId: vm.clusterId, vmId };
  return {
    revision: vm.revision,
    operations: await findOperations(where, { take: LATEST }),
    decisions: await db.decision.findMany({
      where,
      omit: { report: true },
      orderBy: { createdAt: 'desc' },
      take: LATEST,
    }),
  };
}
