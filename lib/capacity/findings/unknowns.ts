import { isPartlyKnown } from '@/lib/model/partly-known';
import { listNames } from '@/lib/model/words';
import type { ClusterState } from '@/lib/scheduler/state/cluster-state';
import { describeUnmodelled, unmodelledForVms } from '@/lib/scheduler/unmodelled';
import { type Evidence, type Inspection, onHost } from './finding';

const GAPS = {
  name: 'Its CPU sets are unknown, so its pins, ratios and memory were not checked.',
  totals: 'Its layout is unknown, so its pins were not checked.',
  layout: 'The pins of some of its VMs are unknown, and were not checked.',
};

const NEED_A_SIZE = [
  'optimised-overcommitted',
  'high-priority-memory',
  'too-little-swap',
  'ratio-drift',
  'over-capacity',
];

export const inspectUnmodelled: Inspection = (state) => [
  {
    id: 'unmodelled-filters',
    severity: 'note',
    leavesOpen: ['host-failure'],
    title: 'Nova applies filters that Headroom does not',
    why: "A failed host's VMs may find no room where Headroom finds some.",
    fix: "Nothing, if they are needed. After switching one off, import the scheduler's nova.conf again.",
    evidence: unmodelledIn(state),
  },
];

function unmodelledIn(state: ClusterState): Evidence[] {
  const text = describeUnmodelled(unmodelledForVms(state, [...state.vms.values()]), 'a host');
  return text ? [{ about: 'cluster', name: state.catalog.cluster.name, text }] : [];
}

export const inspectUnknowns: Inspection = ({ hosts }) => [
  {
    id: 'partly-known',
    severity: 'note',
    leavesOpen: [
      'overlapping-pins',
      'pins-outside-set',
      ...(hosts.some((host) => !host.hasKnownLayout) ? ['memory-outside-huge-pages'] : []),
      ...(hosts.some(({ spec }) => spec.known === 'name') ? NEED_A_SIZE : []),
    ],
    title: 'Some hosts are only partly known',
    why: 'What is unknown cannot be checked, and may hide a finding.',
    fix: "Let Headroom read Nova's database, or import each host's virsh capabilities and nova.conf, and the domain XML of its VMs.",
    evidence: hosts.flatMap(({ spec }) =>
      isPartlyKnown(spec) ? onHost(spec, GAPS[spec.known]) : [],
    ),
  },
  {
    id: 'unknown-size',
    severity: 'note',
    leavesOpen: hosts.some(({ used }) => used.unmeasuredVms > 0) ? NEED_A_SIZE : [],
    title: 'The size of some VMs is unknown',
    why: 'No plan can move them, so their hosts cannot be emptied.',
    fix: 'Import the whole server list and flavor list, and server show for a VM whose flavor was deleted.',
    evidence: hosts.flatMap(({ spec, holdings, used }) => {
      const names = [...holdings.values()].flatMap(({ vm }) => (vm.flavor.standIn ? vm.name : []));
      if (names.length === 0) return [];
      const outcome =
        used.unmeasuredVms > 0
          ? "The host's use is unknown too, so it takes no more VMs."
          : 'The host is charged all that it reports.';
      return onHost(spec, `${listNames(names.sort(), 5)}. ${outcome}`);
    }),
  },
];
