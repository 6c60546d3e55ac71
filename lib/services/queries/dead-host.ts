import { groupBy, pick } from '@/lib/model/collections';
import type { Host } from '@/lib/model/host';
import { priorityOf } from '@/lib/model/priority';
import type { Actor } from '@/lib/model/user';
import type { Priority } from '@/lib/model/vm';
import { describeBlocker } from '@/lib/planner/words';
import { runtime } from '@/lib/platform/runtime';
import { mayLoseDisk, vmsToEvacuate, whyNotEvacuate } from '@/lib/scheduler/evacuation';
import { hasPowerWebhook } from '../connections/stored-access';
import { viewCluster } from '../store/read-cluster';

interface DownVm {
  id: string;
  name: string;
  project: string;
  flavor: string;
  /** As the cloud last reported it. */
  lastState: string;
  highlyAvailable: boolean;
  priority: Priority | null;
  mayLoseDisk: boolean;
  /** Why it cannot be evacuated whatever room there is. */
  obstacle: string | null;
}

export interface DeadHost {
  /** By project, with the project of the most urgent VM first. */
  vms: DownVm[];
  fence: NonNullable<Host['fence']> | null;
  hasPowerWebhook: boolean;
  /** Why the platform has no evacuation. */
  unavailable: string | null;
}

/** Null for a host that is not down. */
export async function viewDeadHost(
  actor: Actor,
  cluster: string,
  name: string,
): Promise<DeadHost | null> {
  const { row, state } = await viewCluster(actor, cluster);
  const host = state.findHost(name);
  if (host?.spec.status !== 'down') return null;
  const vms = vmsToEvacuate(host).map((vm): DownVm => {
    const why = whyNotEvacuate(vm);
    return {
      ...pick(vm, ['id', 'name', 'project', 'highlyAvailable']),
      flavor: vm.flavor.name,
      lastState: vm.cloudState ?? vm.state,
      priority: priorityOf(vm),
      mayLoseDisk: mayLoseDisk(vm),
      obstacle: why && describeBlocker({ why }),
    };
  });
  return {
    vms: [...groupBy(vms, ({ project }) => project).values()].flat(),
    fence: host.spec.fence ?? null,
    hasPowerWebhook: await hasPowerWebhook(runtime().db, row.id),
    unavailable: state.platform.lacks.evacuation ?? null,
  };
}
