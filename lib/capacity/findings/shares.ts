import { attempt } from '@/lib/model/errors';
import type { Flavor } from '@/lib/model/flavor';
import { readInteger } from '@/lib/model/numbers';
import { count, formatNumber } from '@/lib/model/words';
import { tenantIsolation } from '@/lib/scheduler/filters/aggregate-metadata';
import { cpuShares } from '@/lib/scheduler/filters/host-features';
import { knownHost } from '@/lib/scheduler/filters/known-host';
import { newVm } from '@/lib/scheduler/request';
import { SHARES_SPEC } from '@/lib/scheduler/shares';
import type { ClusterState } from '@/lib/scheduler/state/cluster-state';
import { SlotCounter } from '../slot-counter';
import type { Evidence, Inspection } from './finding';

const MOST_ON_V2 = 10_000;

export const inspectShares: Inspection = (state) => {
  // Headroom scales the shares that it sets itself.
  const flavors = state.platform.hasScheduler ? state.catalog.flavors : [];
  const largest = Math.max(MOST_ON_V2, ...flavors.map(sharesOf));
  const divisor = 2 ** Math.ceil(Math.log2(largest / MOST_ON_V2));
  return [
    {
      id: 'shares-cgroup-v2',
      severity: 'serious',
      title: 'CPU shares are invalid on cgroup v2',
      why: `Nova hands ${SHARES_SPEC} to libvirt unscaled, and above ${formatNumber(MOST_ON_V2)} the VM fails to start.`,
      fix: `Divide the shares of every flavor by ${divisor}, which keeps their proportions. If a host is on v1, say so in its form.`,
      evidence: flavors
        .filter((flavor) => sharesOf(flavor) > MOST_ON_V2)
        .flatMap((flavor) => exposureOf(state, flavor)),
    },
  ];
};

function sharesOf({ extraSpecs }: Flavor): number {
  return readInteger(extraSpecs[SHARES_SPEC] ?? '') ?? 0;
}

function exposureOf(state: ClusterState, flavor: Flavor): Evidence[] {
  const waived = [tenantIsolation, cpuShares, knownHost];
  const counter = attempt(() => new SlotCounter(state, newVm('', flavor), waived));
  if (counter.error) return [];
  const suited = state.hosts.filter((host) => counter.value.suits(host));
  const countOn = (version: 2 | null) =>
    suited.filter(({ spec }) => spec.cgroupVersion === version).length;
  const hosts = [
    countOn(2) > 0 ? `${count(countOn(2), 'host')} on cgroup v2` : [],
    countOn(null) > 0 ? `${count(countOn(null), 'host')} whose cgroup version is unknown` : [],
  ].flat();
  if (hosts.length === 0) return [];
  const text = `It has ${formatNumber(sharesOf(flavor))} shares, and may be sent to ${hosts.join(' and ')}.`;
  return [{ about: 'flavor', name: flavor.name, text }];
}
