import { sum } from '@/lib/model/collections';
import { effectiveRatio } from '@/lib/scheduler/ratios';
import type { ClusterState } from '@/lib/scheduler/state/cluster-state';
import { allocatable, type HostState } from '@/lib/scheduler/state/host-state';

/** The CPUs of a host, or of several together, under the ratios in force. */
export interface CpuRatios {
  name: string;
  hosts: number;
  /** Hosts whose CPUs are unknown. They are in none of the figures. */
  unknownHosts: number;
  dedicatedCpus: number;
  dedicatedUsed: number;
  /** Less those that are reserved. */
  sharedCpus: number;
  sharedVcpus: number;
  sharedUsed: number;
  /** Dedicated and shared vCPUs on offer, per CPU. Null where no CPU is known. */
  global: number | null;
  /** Shared vCPUs on offer, per shared CPU. Null without a shared pool. */
  extreme: number | null;
}

export function ratiosOf({ policy }: ClusterState, name: string, hosts: HostState[]): CpuRatios {
  const known = hosts.filter((host) => host.spec.known !== 'name');
  const ratioOf = (host: HostState) => effectiveRatio(host, 'cpuRatio', policy).value;
  const sharedOf = (host: HostState) => host.total.sharedVcpus - host.spec.reservedCpus;
  const dedicatedCpus = sum(known, (host) => host.total.dedicatedCpus);
  const sharedCpus = sum(known, sharedOf);
  const offered = sum(known, (host) => sharedOf(host) * ratioOf(host));
  const cpus = dedicatedCpus + sharedCpus;
  return {
    name,
    hosts: hosts.length,
    unknownHosts: hosts.length - known.length,
    dedicatedCpus,
    dedicatedUsed: sum(known, (host) => host.used.dedicatedCpus),
    sharedCpus,
    sharedVcpus: sum(known, (host) => allocatable(sharedOf(host), 0, ratioOf(host))),
    sharedUsed: sum(known, (host) => host.used.sharedVcpus),
    global: cpus > 0 ? (offered + dedicatedCpus) / cpus : null,
    extreme: sharedCpus > 0 ? offered / sharedCpus : null,
  };
}

export function ratiosByHost(state: ClusterState): CpuRatios[] {
  return state.hosts.map((host) => ratiosOf(state, host.name, [host]));
}

export function ratiosByAggregate(state: ClusterState): CpuRatios[] {
  return state.catalog.aggregates.map(({ name, hosts }) => {
    const members = hosts.flatMap((host) => state.findHost(host) ?? []);
    return ratiosOf(state, name, members);
  });
}
