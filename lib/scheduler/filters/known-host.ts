import type { Filter } from '../rule';

const WORDS: Record<string, string> = {
  name: "The host's size is unknown.",
  totals: "The host's layout is unknown, so no NUMA fit can be promised.",
  layout: "The pins of the host's VMs are unknown, so no NUMA fit can be promised.",
};

export const knownHost: Filter = {
  id: 'known-host',
  label: 'Layout known',
  summary: "A VM with NUMA nodes goes only where the host's layout and pins are known.",
  kind: 'eligibility',
  enforcedBy: [],

  prepare({ shape }, state) {
    if (state.isFullyKnown) return null;
    return (host, refuse) => {
      const { known } = host.spec;
      if (known === 'all' || (known !== 'name' && shape.cells.length === 0)) return Infinity;
      refuse?.({ resource: 'knowledge', needed: 'all', available: known, curable: false });
      return 0;
    };
  },

  // What we do not know is no fault of a VM that is already there.
  prepareForPlaced: () => null,

  describe: ({ available }) => WORDS[available] ?? '',
};
