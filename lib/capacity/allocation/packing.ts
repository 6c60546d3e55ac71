import { groupBy, itemAt, sum } from '@/lib/model/collections';
import type { Flavor } from '@/lib/model/flavor';
import { shapeOf } from '@/lib/model/shape';
import type { Snapshot } from '@/lib/model/snapshot';
import { prepareChecks, shortagesOn } from '@/lib/scheduler/checks';
import { activeFilters, describeShortage } from '@/lib/scheduler/policy';
import { checkCreatable, newVm, requestFor } from '@/lib/scheduler/request';
import { ClusterState } from '@/lib/scheduler/state/cluster-state';
import { excerpt } from '@/lib/scheduler/state/excerpt';
import type { HostState } from '@/lib/scheduler/state/host-state';
import { cpuDrawOn } from '../cpu-draw';
import { capacityInForce } from '../ratio-drift';
import { countSlots } from '../slot-counter';

/** One empty host of each kind: small enough to send to a browser. */
export interface HostKinds {
  samples: Snapshot;
  /** How many hosts each sample stands for, by its name. */
  counts: Record<string, number>;
  /** Hosts of rarer kinds, or of unknown size. */
  hostsLeftOut: number;
}

const MOST_KINDS = 12;

export function hostKindsOf(state: ClusterState): HostKinds {
  const sized = state.hosts.filter((host) => host.spec.known !== 'name');
  const kinds = [...groupBy(sized, kindOf).values()]
    .sort((a, b) => b.length - a.length)
    .slice(0, MOST_KINDS);
  const counts = Object.fromEntries(kinds.map((alike) => [itemAt(alike, 0).name, alike.length]));
  const { cluster, hosts, ...rest } = excerpt(state, Object.keys(counts));
  return {
    counts,
    hostsLeftOut: state.hosts.length - sum(kinds, (alike) => alike.length),
    samples: {
      ...rest,
      cluster: { ...cluster, settings: { ...cluster.settings, publicIps: null } },
      hosts: hosts.map((host) => ({
        ...host,
        status: 'enabled',
        holds: undefined,
        known: host.known === 'layout' ? 'all' : host.known,
      })),
      flavors: [],
      projects: [],
      groups: [],
      vms: [],
      usage: [],
    },
  };
}

function kindOf({ capacity, cells, traits, profile, spec, pinsOnShared }: HostState): string {
  const pages = spec.cells.map((cell) => cell.pages.filter(({ sizeKiB }) => sizeKiB > 4));
  // Alike machines differ by a few MiB.
  const memoryGiB = Math.round(capacity.memoryMiB / 1024);
  const sizes = [capacity.dedicatedCpus, capacity.sharedVcpus, memoryGiB, cells.length];
  return JSON.stringify([
    sizes,
    pages,
    [...traits],
    [spec.resources, spec.pciPools, spec.cgroupVersion, pinsOnShared],
    profile.aggregates.map(({ name }) => name),
  ]);
}

export interface Packing {
  host: string;
  hosts: number;
  /** How many fill an empty host. */
  fits: number;
  /** What is then left of the CPU pool that the flavor draws on, and of memory. */
  stranded: { cpus: number; pool: 'dedicated' | 'shared'; memoryMiB: number };
  /** Why none fits. */
  refusal: string | null;
}

/** Throws for a flavor that cannot boot. */
export function packingsOf({ samples, counts }: HostKinds, flavor: Flavor): Packing[] {
  const state = new ClusterState(samples);
  const like = newVm('', flavor);
  checkCreatable(state, like);
  const shape = shapeOf(flavor);
  const checks = prepareChecks(state, requestFor(state, like), activeFilters(state.policy));
  const packings = state.hosts.map((host): Packing => {
    const draw = cpuDrawOn(host, shape);
    const [pool, amount] =
      draw.dedicatedCpus > 0
        ? (['dedicated', 'dedicatedCpus'] as const)
        : (['shared', 'sharedVcpus'] as const);
    const fits = countSlots(state, like, [host]);
    const capacity = capacityInForce(host, state.policy);
    const [shortage] = shortagesOn(checks, host);
    return {
      host: host.name,
      hosts: counts[host.name] ?? 1,
      fits,
      stranded: {
        pool,
        cpus: capacity[amount] - fits * draw[amount],
        memoryMiB: capacity.memoryMiB - fits * shape.memoryMiB,
      },
      refusal: shortage ? describeShortage(shortage) : null,
    };
  });
  return packings.sort((a, b) => Math.sign(b.fits) - Math.sign(a.fits) || b.hosts - a.hosts);
}
