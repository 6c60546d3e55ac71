import type { HostState } from '@/lib/scheduler/state/host-state';

/** Gives the first host that differs from this one only in its name and its VMs. */
export type TwinOf = (host: HostState) => HostState;

/** What an empty cell can take is slow to work out, and a fleet has few models of host. */
export function twinsAmong(hosts: readonly HostState[]): TwinOf {
  const firsts = new Map<string, HostState>();
  const twins = new Map<HostState, HostState>();
  for (const host of hosts) {
    const aggregates = host.profile.aggregates.map(({ name }) => name);
    const key = JSON.stringify([{ ...host.spec, name: '' }, aggregates]);
    const first = firsts.get(key) ?? host;
    firsts.set(key, first);
    twins.set(host, first);
  }
  return (host) => twins.get(host) ?? host;
}
