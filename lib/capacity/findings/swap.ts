import { formatMiB } from '@/lib/model/words';
import { memorySetupOf, swapNeed } from '../swap';
import { type Inspection, onHost } from './finding';
import { overdrawnMiB } from './overcommit';

export const inspectSwap: Inspection = ({ hosts }) => {
  const overcommitted = hosts
    .filter(({ spec }) => spec.known !== 'name' && spec.ramRatio > 1)
    .map((host) => {
      const setup = memorySetupOf(host);
      const need = swapNeed(setup);
      const needs = `A RAM ratio of ${setup.ramRatio} needs ${formatMiB(need.neededMiB)} of swap`;
      return { host, needs, swapMiB: setup.swapMiB ?? 0, shortMiB: need.shortMiB };
    });
  const short = overcommitted.filter(({ shortMiB }) => shortMiB !== null && shortMiB > 0);
  return [
    {
      id: 'too-little-swap',
      severity: short.some(({ host, swapMiB }) => overdrawnMiB(host) > swapMiB)
        ? 'serious'
        : 'warning',
      title: 'Hosts have too little swap for their RAM ratio',
      why: 'If the guests use all that they were promised, the OOM killer ends some of them.',
      fix: 'Add swap, on a device of its own, or lower ram_allocation_ratio.',
      evidence: short.map(({ host, needs, swapMiB }) => {
        const uncoveredMiB = overdrawnMiB(host) - swapMiB;
        const already =
          uncoveredMiB > 0
            ? ` Its VMs already pass RAM and swap by ${formatMiB(uncoveredMiB)}.`
            : '';
        return onHost(host, `${needs}, and the host has ${formatMiB(swapMiB)}.${already}`);
      }),
    },
    {
      id: 'swap-unknown',
      severity: 'note',
      leavesOpen: ['too-little-swap'],
      title: 'The swap of overcommitted hosts is unknown',
      why: 'No cloud reports it, so whether it is enough cannot be checked.',
      fix: "Enter each host's swap in its form.",
      evidence: overcommitted
        .filter(({ shortMiB }) => shortMiB === null)
        .map(({ host, needs }) => onHost(host, `${needs}.`)),
    },
  ];
};
