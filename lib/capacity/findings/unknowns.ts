import { type Inspection, onHost } from './finding';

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

export const inspectUnknowns: Inspection = ({ hosts }) => [
  {
    id: 'partly-known',
    severity: 'note',
    leavesOpen: [
      'overlapping-pins',
      'pins-outside-set',
      ...(hosts.some(({ spec }) => spec.known === 'name') ? NEED_A_SIZE : []),
    ],
    title: 'Some hosts are only partly known',
    why: 'What is unknown cannot be checked, and may hide a finding.',
    fix: "Import each host's virsh capabilities and nova.conf, and the domain XML of its VMs.",
    evidence: hosts.flatMap(({ spec }) =>
      spec.known === 'all' ? [] : onHost(spec, GAPS[spec.known]),
    ),
  },
];
