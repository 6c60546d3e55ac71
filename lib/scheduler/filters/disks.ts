import type { Filter } from '../rule';

export const disks: Filter = {
  id: 'disks',
  label: 'Disks can follow',
  summary: 'A domain goes only to a host that has its disks, or that they may be copied to.',
  kind: 'eligibility',
  reads: 'disks',
  onArrivalOnly: true,

  prepare(request, { settings }) {
    const { vm } = request;
    const { disks: facts } = vm;
    if (!facts) return null;
    const defining = vm.domain?.hosts ?? [];
    const homes = request.sourceHost === null ? defining : [request.sourceHost];
    const isCopied = facts.toCopy > 0;

    function whyNotOn(name: string): string | undefined {
      if (homes.includes(name)) return undefined;
      if (!request.isLive && facts?.isTiedWhenOff)
        return `It has local disks or state on ${homes[0]}, which only a live migration takes along.`;
      // In a plan it has moved already, and has left its files there.
      if (isCopied && name === defining[0])
        return 'Its old disk stays on the host, and a copy never overwrites a file.';
      const barred = facts?.barred.find(({ hosts }) => hosts.includes(name));
      if (barred || !isCopied || vm.mayCopyDisks || settings.planning.mayCopyDisks)
        return barred?.why;
      return 'It has a local disk. To move it, tick "Its local disks may be copied" under Edit on its page, or for all VMs in Planning settings.';
    }

    return ({ name }, refuse) => {
      const why = whyNotOn(name);
      if (why === undefined) return Infinity;
      refuse?.({ resource: 'disks', needed: why, available: 'no', curable: false });
      return 0;
    };
  },

  describe: ({ needed }) => String(needed),
};
