import { SMT_TRAIT } from '@/lib/model/placement-specs';
import type { Request } from '../request';
import type { Filter } from '../rule';
import { exceedsCgroupV2 } from '../shares';
import type { ClusterState } from '../state/cluster-state';
import type { HostState } from '../state/host-state';
import { restsOnGuess } from './devices';

const WORDS: Record<string, string> = {
  name: "The host's size is unknown.",
  totals: "The host's layout is unknown, so no NUMA fit can be promised.",
  layout: "The pins of the host's VMs are unknown, so no NUMA fit can be promised.",
  siblings: "The host's sibling threads are unknown, so no thread policy can be promised.",
  'node-memory': "The memory of the host's nodes is unknown, so no NUMA fit can be promised.",
  'cpu-sets': "The host's nova.conf is unknown, so nothing tells whether Nova pins on it.",
  'node-use':
    "Nova counts more on the host's nodes than its VMs hold, so no NUMA fit can be promised until it recounts.",
  isolate:
    'Without a dedicated set Nova isolates a guest on whole cores, which Headroom does not count.',
  devices: "It is not known which of the host's devices its VMs hold. Nova's database tells.",
  socket: "The sockets of the host's nodes are unknown. Nova's database tells.",
  cgroup:
    "The host's cgroup version is unknown, and v2 would refuse the VM's CPU shares. Set it under Edit on the host's page.",
  use: 'The host has VMs of unknown size, so its room is unknown.',
  vm: "The VM's size is unknown, so no host can be promised to have room for it.",
};

export const knownHost: Filter = {
  id: 'known-host',
  label: 'Layout known',
  summary: "A VM with NUMA nodes goes only where the host's layout and pins are known.",
  kind: 'eligibility',

  prepare(request, state) {
    const { vm, shape, pci } = request;
    const needsV1 = exceedsCgroupV2(state, vm.flavor) !== null;
    const needsDevices = state.has.devices && shape.groups.size + pci.requests.length > 0;
    const isolates = state.has.pinsOnShared && shape.threadPolicy === 'isolate';
    const isSpecial = vm.flavor.standIn || needsV1 || needsDevices || isolates;
    if (state.isFullyKnown && !isSpecial) return null;
    return (host, refuse) => {
      const available =
        lackOf(request, host) ??
        (needsDevices ? lackOfDevices(request, host) : null) ??
        (needsV1 && !knowsCgroup(state, host) ? 'cgroup' : null);
      if (available === null) return Infinity;
      refuse?.({ resource: 'knowledge', needed: 'all', available, curable: false });
      return 0;
    };
  },

  // What we do not know is no fault of a VM that is already there.
  prepareForPlaced: () => null,

  describe: ({ available }) => WORDS[available] ?? '',
};

/** A key of `WORDS`, or null where enough is known. */
function lackOf({ vm, shape }: Request, host: HostState): string | null {
  const { spec, used } = host;
  const { known, assumed } = spec;
  if (vm.flavor.standIn) return 'vm';
  if (used.unmeasuredVms > 0) return 'use';
  if (known === 'name') return known;
  if (shape.cells.length === 0 || spec.lacksNuma) return null;
  if (known !== 'all') return known;
  if (assumed?.includes('node-memory')) return 'node-memory';
  if (assumed?.includes('node-use')) return 'node-use';
  if (shape.dedicatedCpus === 0) return null;
  if (host.pinsOnShared && assumed?.includes('cpu-sets')) return 'cpu-sets';
  if (host.pinsOnShared && shape.threadPolicy === 'isolate' && host.traits.has(SMT_TRAIT))
    return 'isolate';
  return assumed?.includes('siblings') && shape.threadPolicy !== 'prefer' ? 'siblings' : null;
}

function lackOfDevices(request: Request, host: HostState): string | null {
  if (restsOnGuess(request, host)) return 'devices';
  const { shape, pci } = request;
  const needsSockets =
    shape.cells.length > 0 && pci.requests.some(({ numaPolicy }) => numaPolicy === 'socket');
  const lacksSockets = host.devices && host.spec.cells.some(({ socket }) => socket === undefined);
  return needsSockets && lacksSockets ? 'socket' : null;
}

/** A host on which such a VM runs is on v1. */
function knowsCgroup(state: ClusterState, { spec, holdings }: HostState): boolean {
  if (spec.cgroupVersion !== null) return true;
  return [...holdings.values()].some(
    ({ vm, isClaim }) => !isClaim && vm.state === 'running' && exceedsCgroupV2(state, vm.flavor),
  );
}
