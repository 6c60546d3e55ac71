import { canonicalJson, pick } from '@/lib/model/collections';
import { formatCpuSet } from '@/lib/model/cpu-set';
import type { Flavor } from '@/lib/model/flavor';
import type { HostStatus } from '@/lib/model/host';
import { describeOperation } from '@/lib/model/operation';
import type { StepFacts, VmStepKind } from '@/lib/model/steps';
import { type Claim, heldCpus, type Vm } from '@/lib/model/vm';
import { count, formatMiB } from '@/lib/model/words';
import type { ClusterState } from '@/lib/scheduler/state/cluster-state';
import type { Act } from '../approvals/acts';

/* Operations as an approver reads them. An approval is bound to what a person chose, not to what the scheduler did. */

function describeFlavor({ name, vcpus, memoryMiB }: Flavor): string {
  return `${name}: ${count(vcpus, 'vCPU')} and ${formatMiB(memoryMiB)}`;
}

/** A flavor can be edited, or made anew under its name, after the approval. */
function factsOf(flavor: Flavor): string {
  return canonicalJson(
    pick(flavor, ['name', 'vcpus', 'memoryMiB', 'diskGiB', 'ephemeralGiB', 'extraSpecs']),
  );
}

export function actOnVm(
  state: ClusterState,
  vm: Vm,
  operation: StepFacts & { kind: VmStepKind },
  target: Claim | undefined,
): Act {
  const { kind, sourceHost: from, targetHost, cold, flavorName } = operation;
  const { id: vmId, name, project, flavor } = vm;
  const lines = [`${name} is of project ${project}, with the flavor ${describeFlavor(flavor)}.`];
  const act = {
    title: describeOperation(operation),
    lines,
    path: `vms/${encodeURIComponent(vmId)}`,
  };
  const restarts = vm.state === 'running' ? ['It is shut down, and started again.'] : [];

  switch (kind) {
    case 'start': {
      const { group, zone, priority } = vm;
      if (!state.vms.has(vmId)) {
        const facts = ['create', name, project, factsOf(flavor), group, zone, priority];
        return { facts, title: `Create and start ${name}`, lines, path: 'fit' };
      }
      const kept = from && `It starts on ${from}, whose status is ${state.host(from).spec.status}.`;
      return {
        ...act,
        facts: [kind, vmId, kept],
        title: `Start ${name}`,
        lines: [...lines, kept ?? 'The scheduler chooses its host.'],
        step: { kind, vmId },
      };
    }
    case 'migrate': {
      const step = { kind, vmId, from, to: targetHost ?? '', cold };
      return { ...act, facts: [step], lines: cold ? [...lines, ...restarts] : lines, step };
    }
    case 'resize': {
      const step = { kind, vmId, from: flavor.name, flavor: flavorName ?? '' };
      const isLive = !cold && !state.platform.hasScheduler;
      const wanted = target?.flavor ?? state.flavor(step.flavor);
      const resized = [...lines, `It gets the flavor ${describeFlavor(wanted)}.`];
      return {
        ...act,
        facts: [step, factsOf(wanted)],
        lines: isLive ? resized : [...resized, ...restarts],
        step,
      };
    }
    case 'repin': {
      const cpus = formatCpuSet(target ? heldCpus(target) : []);
      const pins = cpus ? [`It is pinned to CPU ${cpus}.`] : [];
      return { ...act, facts: [kind, vmId, cpus], lines: [...lines, ...pins] };
    }
    case 'evict':
    case 'evacuate':
      return { ...act, facts: [kind, vmId] };
    default:
      return { ...act, facts: [kind, vmId], step: { kind, vmId } };
  }
}

export function actOnHost(
  state: ClusterState,
  host: string,
  status: HostStatus,
  title: string,
): Act {
  const { spec, vmIds } = state.host(host);
  const isSimple = status === 'enabled' || status === 'maintenance' || status === 'standby';
  return {
    facts: ['status', host, status],
    title,
    lines: [`${host} has ${count(vmIds.length, 'VM')}, and its status is ${spec.status}.`],
    path: `hosts/${encodeURIComponent(host)}`,
    step: isSimple ? { kind: 'status', host, status } : undefined,
  };
}
