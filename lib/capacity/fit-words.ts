import { shapeOf } from '@/lib/model/shape';
import { count, formatNumber, listNames } from '@/lib/model/words';
import { numa } from '@/lib/scheduler/filters/numa';
import { describeShortage, ruleLabel } from '@/lib/scheduler/policy';
import { RATIO_KEYS } from '@/lib/scheduler/ratios';
import { describeUnmodelled } from '@/lib/scheduler/unmodelled';
import type { FitReport } from './fit-report';
import type { Remedy } from './remedies';

/** The answer in one sentence. */
export function describeFit({
  flavor,
  placement,
  passed,
  hostCount,
  clusterShortages,
  remedies,
  unmodelled,
  needsVolume,
}: FitReport): string {
  if (placement && unmodelled.length > 0) return `${flavor.name} may fit on ${placement.host}.`;
  if (placement && needsVolume)
    return `${flavor.name} fits on ${placement.host}, but with a root disk of 0 GiB Nova by default lets a member boot it only from a volume.`;
  if (placement) return `${flavor.name} fits on ${placement.host}.`;
  if (hostCount === 0) return `${flavor.name} does not fit: the cluster has no hosts.`;
  if (passed > 0 && clusterShortages.length > 0) {
    return `${flavor.name} cannot start, though ${count(passed, 'host has', 'hosts have')} room.`;
  }
  if (remedies.some((remedy) => remedy.kind === 'import-layouts' && remedy.mayFitNow)) {
    return `${flavor.name} may fit, but Headroom knows too little to tell.`;
  }
  if (hostCount === 1) return `${flavor.name} does not fit on the only host.`;
  return `${flavor.name} fits on none of the ${count(hostCount, 'host')}.`;
}

/** What follows the answer: how many more fit, or for a refusal how near it came. */
export function describeOutlook(report: FitReport): string {
  const { flavor, slots, passed, hostCount, refusals, unmodelled } = report;
  const [nearest] = refusals;
  if (passed === 0 && nearest) {
    const sentences = nearest.shortages.map(describeShortage);
    if (
      nearest.shortages.some(({ rule }) => rule === numa.id) &&
      shapeOf(flavor).cells.length === 1
    ) {
      sentences.push('The whole VM must fit on one node.');
    }
    return `The nearest miss is ${nearest.hosts[0]}. ${sentences.join(' ')}`;
  }
  const hosts = `${formatNumber(passed)} of ${count(hostCount, 'host')} ${passed === 1 ? 'passes' : 'pass'} the filters.`;
  const room = `${count(slots, 'slot')} for ${flavor.name}`;
  if (unmodelled.length === 0) return `${hosts} The cluster has ${room}.`;
  return `${hosts} The cluster has at most ${room}. ${describeUnmodelled(unmodelled)}`;
}

export function describeRemedy(remedy: Remedy): string {
  switch (remedy.kind) {
    case 'wake-host':
      return `It fits on ${remedy.host}, which is on standby. A start powers that host on first.`;
    case 'make-room':
      return `Move other VMs. It would fit on ${count(remedy.curableHosts, 'host')} if some of their VMs left.`;
    case 'displace-spot': {
      const names = listNames(
        remedy.victims.map(({ name, state }) => (state === 'stopped' ? `${name} (stopped)` : name)),
        Infinity,
      );
      return `Evict ${count(remedy.victims.length, 'spot VM')} from ${remedy.host}: ${names}.`;
    }
    case 'enable-host':
      return `Enable a host. It would fit on ${listNames(remedy.hosts, 3)}.`;
    case 'switch-off-filter':
      return `Only the filter "${ruleLabel(remedy.rule)}" keeps it off ${count(remedy.hostCount, 'host')}.`;
    case 'raise-ratio':
      return `Raise ${RATIO_KEYS[remedy.ratio]} on ${remedy.host} from ${remedy.from} to ${remedy.to}.`;
    case 'raise-limit':
      return `"${ruleLabel(remedy.rule)}" stands in the way, whichever host is tried.`;
    case 'add-dedicated-set':
      return 'No host has a cpu_dedicated_set, which a pinned flavor needs.';
    case 'import-layouts':
      return `Import the layout and pins of ${listNames(remedy.hosts, 3)}. Until then nothing can be promised there.`;
    case 'two-nodes':
      return `Split over two NUMA nodes (hw:numa_nodes=2) it would fit now, on ${remedy.host}, though it would run slower.`;
  }
}

export function describeResize(report: FitReport): string {
  const { placement, passed, unmodelled, clusterShortages } = report;
  if (placement) {
    const prediction =
      passed > 1
        ? `Nova cannot be told the host: ${placement.host} is predicted, of ${formatNumber(passed)} with room.`
        : '';
    return [
      describeFit(report),
      prediction,
      unmodelled.length > 0 && describeUnmodelled(unmodelled),
    ]
      .filter(Boolean)
      .join(' ');
  }
  if (clusterShortages.length > 0) return clusterShortages.map(describeShortage).join(' ');
  return `${describeFit(report)} ${describeOutlook(report)}`;
}
