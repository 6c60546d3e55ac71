export const DEPLOYMENT_IDS = ['any', 'by-class', 'by-vendor', 'big-memory', 'mixed'] as const;

interface Deployment {
  label: string;
  summary: string;
  /** How standard and optimised flavors get hosts of their own, if they do. */
  split: 'demand' | 'vendor' | null;
  setsAsideBigMemory: boolean;
}

/** The deployment examples of the Nectar Research Cloud's flavor proposal, in its order. */
export const DEPLOYMENTS: Record<(typeof DEPLOYMENT_IDS)[number], Deployment> = {
  any: {
    label: 'Any flavor on any host',
    summary: 'Nothing is set aside. Large VMs can be crowded out while plenty of memory is free.',
    split: null,
    setsAsideBigMemory: false,
  },
  'by-class': {
    label: 'Standard apart from optimised',
    summary:
      'Standard flavors are overcommitted on hosts of their own. Compute and memory flavors share the rest, at a ratio of 1.',
    split: 'demand',
    setsAsideBigMemory: false,
  },
  'by-vendor': {
    label: 'Standard on AMD, optimised on Intel',
    summary: 'The same split, with the AMD hosts as the standard ones.',
    split: 'vendor',
    setsAsideBigMemory: false,
  },
  'big-memory': {
    label: 'Hosts set aside for big memory',
    summary: 'Some hosts take only flavors above 30 GiB. The rest take any flavor.',
    split: null,
    setsAsideBigMemory: true,
  },
  mixed: {
    label: 'By vendor, with hosts for big memory',
    summary:
      'Standard on AMD and optimised on Intel, each with hosts for its flavors above 30 GiB.',
    split: 'vendor',
    setsAsideBigMemory: true,
  },
};
