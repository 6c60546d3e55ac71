import { judgeFailures } from '@/lib/capacity/failure/judge';
import { findingsReport } from '@/lib/capacity/findings';
import { CapacityLedger } from '@/lib/capacity/flavor-capacity';
import { capacityReport } from '@/lib/capacity/report';
import { groupBy, itemAt, range } from '@/lib/model/collections';
import type { Snapshot } from '@/lib/model/snapshot';
import { ClusterState } from '@/lib/scheduler/state/cluster-state';
import { generateCluster, type Mix } from './planner-clusters';
import { medianMs } from './timing';

const FLAVORS = 20;
const RUNS = 11;

/** Generating is slow, so a large cluster is ten copies of a small one, which share no object. */
function tenfold(snapshot: Snapshot): Snapshot {
  const copies = range(0, 10).map((copy) => {
    const rename = (name: string) => `${name}.${copy}`;
    const { hosts, groups, vms } = structuredClone(snapshot);
    for (const named of [...hosts, ...groups]) named.name = rename(named.name);
    for (const vm of vms) {
      vm.id = rename(vm.id);
      vm.group &&= rename(vm.group);
      if (vm.placement) vm.placement.host = rename(vm.placement.host);
    }
    return { hosts, groups, vms };
  });
  return {
    ...snapshot,
    hosts: copies.flatMap(({ hosts }) => hosts),
    groups: copies.flatMap(({ groups }) => groups),
    vms: copies.flatMap(({ vms }) => vms),
  };
}

/** The generated flavors, and larger copies of them until there are enough. */
function withFlavors(snapshot: Snapshot): ClusterState {
  const flavors = range(0, FLAVORS).map((index) => {
    const flavor = itemAt(snapshot.flavors, index % snapshot.flavors.length);
    const round = Math.floor(index / snapshot.flavors.length);
    if (round === 0) return flavor;
    return {
      ...flavor,
      name: `${flavor.name}+${round}`,
      memoryMiB: flavor.memoryMiB + 2048 * round,
    };
  });
  return new ClusterState({ ...snapshot, flavors });
}

/** Every run counts afresh: nothing is remembered between them. */
function timeSlots(snapshot: Snapshot) {
  const state = withFlavors(snapshot);
  const hosts = state.hosts.length;
  return {
    hosts,
    flavors: FLAVORS,
    medianMs: medianMs(RUNS, () => new CapacityLedger().total(state)),
  };
}

function timeReports(mix: Mix, fullness: number) {
  const state = withFlavors(tenfold(generateCluster({ mix, hosts: 1000, fullness, seed: 1 })));
  const verdicts = groupBy(judgeFailures(state), ({ outcome }) => outcome);
  return {
    mix,
    hosts: state.hosts.length,
    vms: state.vms.size,
    overviewMs: medianMs(3, () => capacityReport(state)),
    findingsMs: medianMs(3, () => findingsReport(state)),
    failures: Object.fromEntries(Array.from(verdicts, ([outcome, all]) => [outcome, all.length])),
  };
}

const small = generateCluster({ mix: 'full', hosts: 1200, fullness: 0.7, seed: 1 });
const slots = [timeSlots(small), timeSlots(tenfold(small))];
const report = {
  slots,
  growth: Number((itemAt(slots, 1).medianMs / itemAt(slots, 0).medianMs).toFixed(1)),
  reports: [timeReports('full', 0.4), timeReports('pinned', 1)],
};
console.log(JSON.stringify(report, null, 2));
