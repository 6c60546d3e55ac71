import { type HostStatus, hasPower } from './host';
import { ORPHANED } from './stand-in';
import type { Vm } from './vm';
import { count, listNames } from './words';

export const HOST_DOWN = 'host down';

export const DOWN_HOST_FIX =
  "Bring the host back. Or make sure that it is off, and evacuate its VMs from the host's page.";

type Reported = Pick<Vm, 'state' | 'cloudState'>;

/** Whether a VM on a host of this status has gone down with it. */
export function isOnDownHost(vm: Reported, host: HostStatus): boolean {
  if (vm.cloudState === ORPHANED) return false;
  // A host that was switched off on purpose may keep VMs that are stopped.
  return host === 'down' || (!hasPower(host) && vm.state === 'running');
}

/**
 * The one state that every page and reply gives a VM: `running`, `stopped`, `host down`, or the
 * cloud's own, such as `paused`. What a cloud says of a VM whose host is down is only its last word.
 */
export function vmStatus(vm: Reported, host: HostStatus | undefined): string {
  return host && isOnDownHost(vm, host) ? HOST_DOWN : (vm.cloudState ?? vm.state);
}

/** Such as "cmp-03 is down, with 4 VMs on it". */
export function describeDownHosts(hosts: string[], vms: number): string {
  const [verb, them] = hosts.length === 1 ? ['is', 'it'] : ['are', 'them'];
  return `${listNames(hosts, 4)} ${verb} down, with ${count(vms, 'VM')} on ${them}`;
}

export const IN_ERROR = 'in error';
export const ON_TWO_HOSTS = 'running on two hosts';
export const BEING_BUILT = 'being built';

export function hasFailedToBuild({
  cloudState,
  placement,
}: Pick<Vm, 'cloudState' | 'placement'>): boolean {
  return cloudState === IN_ERROR && placement === null;
}
