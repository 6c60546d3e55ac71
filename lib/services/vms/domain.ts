import { writeDomainXml, writeTuningXml } from '@/lib/formats/domain-xml';
import { domainKeyOf } from '@/lib/model/domain';
import type { Actor } from '@/lib/model/user';
import { runtime } from '@/lib/platform/runtime';
import { domainOf } from '@/lib/scheduler/domain';
import { hasCloudFlavors } from '@/lib/scheduler/shares';
import { viewCluster } from '../store/read-cluster';

export type DomainView =
  | { source: 'imported'; xml: string; importedAt: Date }
  /** `derived` is the tuning of a real cloud's VM, and `simulated` a whole domain of our own making. */
  | { source: 'derived' | 'simulated'; xml: string }
  | { source: 'none'; why: string };

export async function viewDomain(actor: Actor, cluster: string, id: string): Promise<DomainView> {
  const { row, state } = await viewCluster(actor, cluster);
  const vm = state.vm(id);
  const placement = state.roomOf(vm);
  if (!placement)
    return { source: 'none', why: `${vm.name} is on no host, so it has no domain yet.` };
  if (!state.platform.hasScheduler && row.driver !== 'simulated')
    return { source: 'none', why: `Run virsh dumpxml on ${placement.host} to see ${vm.name}.` };
  if (vm.flavor.standIn)
    return { source: 'none', why: `The size of ${vm.name} is unknown, and so is its domain.` };

  const stored = await runtime().db.vmDomain.findUnique({
    where: { clusterId_vmId: { clusterId: row.id, vmId: id } },
    include: { vm: { select: { movedAt: true } } },
  });
  // A VM that has been away and come back has a new domain too.
  const hasMoved = stored?.vm.movedAt && stored.vm.movedAt > stored.importedAt;
  if (stored?.describes === domainKeyOf(vm) && !hasMoved)
    return { source: 'imported', xml: stored.xml, importedAt: stored.importedAt };

  const domain = domainOf(state, vm, placement);
  const isReal = row.driver !== 'simulated' || vm.cloudId || stored || hasCloudFlavors(state);
  return isReal
    ? { source: 'derived', xml: writeTuningXml(domain) }
    : { source: 'simulated', xml: writeDomainXml(domain) };
}
