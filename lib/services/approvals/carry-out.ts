import { type ApprovedStep, describeState } from '@/lib/model/approval';
import { conflict } from '@/lib/model/errors';
import type { Actor } from '@/lib/model/user';
import { runtime } from '@/lib/platform/runtime';
import { authorise } from '../access';
import { setHostStatus } from '../operations/host-status';
import { viewClusterId } from '../store/read-cluster';
import { deleteVm, stopVm } from '../vms/lifecycle';
import { migrateVm } from '../vms/move';
import { answerResize, resizeVm } from '../vms/resize';
import { startVms } from '../vms/start';
import { setApprovalRequired } from './decide';
import { readApproval } from './stored';

/** Repeats the request that was approved, with all its checks. Gives the path at which to follow it. */
export async function carryOutApproved(actor: Actor, cluster: string, id: string): Promise<string> {
  authorise(actor, 'operate');
  const clusterId = await viewClusterId(actor, cluster);
  const { state, step, path } = await readApproval(runtime().db, clusterId, id);
  if (state !== 'approved') throw conflict(describeState(state));
  if (!step) throw conflict('Repeat this request where it was made.');
  await repeat(actor, cluster, step);
  return step.kind === 'delete' ? 'vms' : path;
}

async function repeat(actor: Actor, cluster: string, step: ApprovedStep): Promise<unknown> {
  switch (step.kind) {
    case 'start': {
      const [start] = await startVms(actor, cluster, [step.vmId], true);
      if (!start?.host) throw conflict('No host can take it now.');
      return start;
    }
    case 'stop':
      return stopVm(actor, cluster, step.vmId);
    case 'delete':
      return deleteVm(actor, cluster, step.vmId);
    case 'confirm':
    case 'revert':
      return answerResize(actor, cluster, step.vmId, step.kind);
    case 'migrate':
      return migrateVm(actor, cluster, step.vmId, step, { allowCold: step.cold, cold: step.cold });
    case 'resize':
      return resizeVm(actor, cluster, step.vmId, step);
    case 'status':
      return setHostStatus(actor, { name: cluster }, step.host, step.status);
    case 'end-approvals':
      return setApprovalRequired(actor, cluster, false);
  }
}
