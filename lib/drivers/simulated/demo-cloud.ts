import type { Host, HostStatus } from '@/lib/model/host';
import { type Random, seededRandom } from '@/lib/model/random';
import type { Snapshot } from '@/lib/model/snapshot';
import type { VmOptions } from '@/lib/model/vm';
import { newVm, requestFor } from '@/lib/scheduler/request';
import { runningAt, schedule } from '@/lib/scheduler/schedule';
import { ClusterState } from '@/lib/scheduler/state/cluster-state';
import { demoCatalog } from './demo-catalog';

const SEED = 14;

const ARRIVALS_PER_ROUND = 260;
/** The share of VMs that leaves after each round. */
const DEPARTURES = [0.3, 0.3, 0.3, 0.3, 0.2, 0.05];

interface Demand {
  role: string;
  project: string;
  flavors: string[];
  weight: number;
  options?: Partial<VmOptions>;
}

const DEMAND: Demand[] = [
  { role: 'site', project: 'web', flavors: ['m2.small', 'm2.medium', 'm2.large'], weight: 12 },
  {
    role: 'notebook',
    project: 'analytics',
    flavors: ['m2.medium', 'm2.large', 'm2.huge'],
    weight: 6,
  },
  {
    role: 'crawl',
    project: 'analytics',
    flavors: ['spot.4'],
    weight: 9,
    options: { publicIp: false },
  },
  { role: 'align', project: 'genomics', flavors: ['c2.2', 'c2.4', 'c2.8', 'c2.16'], weight: 11 },
  {
    role: 'etl',
    project: 'analytics',
    flavors: ['c2.4', 'c2.8', 'r2.42', 'c2.16.wide'],
    weight: 10,
  },
  { role: 'train', project: 'genomics', flavors: ['gpu.8'], weight: 1 },
  {
    role: 'upf',
    project: 'telco',
    flavors: ['nfv.4'],
    weight: 3,
    options: { group: 'packet-core' },
  },
  { role: 'signal', project: 'telco', flavors: ['high.2', 'high.4'], weight: 6 },
  {
    role: 'batch',
    project: 'analytics',
    flavors: ['low.2'],
    weight: 7,
    options: { publicIp: false },
  },
];

const DATABASES: Demand = {
  role: 'db',
  project: 'web',
  flavors: ['c2.4'],
  weight: 0,
  options: { group: 'web-db', movable: false, highlyAvailable: true },
};

const OUT_OF_SERVICE: Record<string, HostStatus> = {
  'cmp-07': 'maintenance',
  'gen-03': 'disabled',
  'nfv-06': 'powered-off',
};

/** The first of its rack on cgroup v2, which the largest standard flavor does not suit. */
const UPGRADED = 'gen-16';

/** The same cloud every time: VMs come and go through the real scheduler, and leave gaps. */
export function demoCloud(): Snapshot {
  const catalog = demoCatalog();
  const state = new ClusterState(withStatuses(catalog, (status) => status === 'powered-off'));
  const random = seededRandom(SEED);
  const lottery = DEMAND.flatMap((demand) => Array<Demand>(demand.weight).fill(demand));
  const arrive = arrivals(state, random);

  for (const [round, leaving] of DEPARTURES.entries()) {
    if (round < 3) arrive(DATABASES);
    for (let arrival = 0; arrival < ARRIVALS_PER_ROUND; arrival++) arrive(random.pick(lottery));
    for (const vm of [...state.vms.values()]) {
      if (vm.movable && random.next() < leaving) state.remove(vm.id);
    }
  }
  for (const vm of [...state.vms.values()]) {
    if (vm.movable && random.next() < 0.02) state.put({ ...vm, state: 'stopped' });
  }
  const { hosts, ...rest } = withStatuses(state.toSnapshot(), () => true);
  const upgraded = hosts.map(
    (host): Host => (host.name === UPGRADED ? { ...host, cgroupVersion: 2 } : host),
  );
  return { ...rest, hosts: upgraded };
}

function arrivals(state: ClusterState, random: Random): (demand: Demand) => void {
  const started = new Map<string, number>();
  return ({ role, project, flavors, options }) => {
    const number = (started.get(role) ?? 0) + 1;
    const vm = newVm(`${role}-${number}`, state.flavor(random.pick(flavors)), {
      project,
      ...options,
    });
    const { placement } = schedule(state, requestFor(state, vm));
    if (!placement) return;
    started.set(role, number);
    state.put(runningAt(vm, placement));
  };
}

function withStatuses(snapshot: Snapshot, applies: (status: HostStatus) => boolean): Snapshot {
  const hosts = snapshot.hosts.map((host) => {
    const status = OUT_OF_SERVICE[host.name];
    return status && applies(status) ? { ...host, status } : host;
  });
  return { ...snapshot, hosts };
}
