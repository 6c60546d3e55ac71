import type { CpuRatios } from '@/lib/capacity/cpu-ratios';
import type { CapacityReport } from '@/lib/capacity/report';
import { groupBy } from '@/lib/model/collections';
import { HOST_STATUSES } from '@/lib/model/host';
import type { ClusterState } from '@/lib/scheduler/state/cluster-state';
import type { Families } from './families';

export const BYTES_IN_MIB = 1024 ** 2;

/** Gives a function that records one cluster. No series is for a host, a VM or a project. */
export function capacityRecorder({ gauge }: Families) {
  const ofCluster = (name: string, labels: string[], help: string) =>
    gauge(name, ['cluster', ...labels], help);
  const hosts = ofCluster('hosts', ['status'], 'Hosts, by status.');
  const partlyKnown = ofCluster(
    'hosts_partly_known',
    [],
    'Hosts whose layout or pins are unknown.',
  );
  const vms = ofCluster('vms', [], 'VMs that hold room.');
  const slots = ofCluster(
    'flavor_slots',
    ['flavor', 'class'],
    'How many more VMs of a flavor fit.',
  );
  const pooled = ofCluster(
    'flavor_pooled_slots',
    ['flavor', 'class'],
    'How many would fit if free room lay in one piece.',
  );
  const fragmentation = ofCluster(
    'fragmentation_ratio',
    [],
    'The share of slots that scattered room costs, from 0 to 1.',
  );
  const score = ofCluster('score_ratio', [], 'The placement score from 0 to 1. Higher is better.');
  const amounts = (suffix: string, what: string) => ({
    used: ofCluster(`resource_used${suffix}`, ['resource'], `${what} given out on open hosts.`),
    capacity: ofCluster(
      `resource_capacity${suffix}`,
      ['resource'],
      `${what} that open hosts offer.`,
    ),
  });
  const resources = {
    count: { ...amounts('', 'CPUs and other counted resources'), scale: 1 },
    MiB: { ...amounts('_bytes', 'Memory and disk'), scale: BYTES_IN_MIB },
  };
  const ratioHelp = 'vCPUs on offer per CPU: global over all CPUs, extreme over the shared ones.';
  const clusterRatio = ofCluster('cpu_allocation_ratio', ['kind'], ratioHelp);
  const aggregateRatio = ofCluster(
    'aggregate_cpu_allocation_ratio',
    ['aggregate', 'kind'],
    ratioHelp,
  );
  const kindsOf = ({ global, extreme }: CpuRatios) => Object.entries({ global, extreme });

  return (state: ClusterState, report: CapacityReport): void => {
    const { cluster } = report;
    const byStatus = groupBy(state.hosts, ({ spec }) => spec.status);
    for (const status of HOST_STATUSES)
      hosts({ cluster, status }, byStatus.get(status)?.length ?? 0);
    partlyKnown({ cluster }, report.hosts.partlyKnown);
    vms({ cluster }, report.vms);
    for (const flavor of report.flavors) {
      const labels = { cluster, flavor: flavor.name, class: flavor.class };
      slots(labels, flavor.slots);
      pooled(labels, flavor.pooledSlots);
    }
    fragmentation({ cluster }, report.score.fragmentation / 100);
    score({ cluster }, report.score.total / 100);
    for (const use of report.resources) {
      const { used, capacity, scale } = resources[use.unit];
      used({ cluster, resource: use.id }, use.used * scale);
      capacity({ cluster, resource: use.id }, use.capacity * scale);
    }
    for (const [kind, value] of kindsOf(report.ratios.cluster))
      clusterRatio({ cluster, kind }, value);
    for (const ratios of report.ratios.aggregates) {
      for (const [kind, value] of kindsOf(ratios))
        aggregateRatio({ cluster, aggregate: ratios.name, kind }, value);
    }
  };
}
