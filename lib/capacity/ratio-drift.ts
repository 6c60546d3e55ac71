import type { Policy } from '@/lib/model/cluster';
import {
  aggregateRatio,
  effectiveRatio,
  RATIO_AMOUNTS,
  type RatioName,
} from '@/lib/scheduler/ratios';
import { allocatable, type HostAmounts, type HostState } from '@/lib/scheduler/state/host-state';

export interface RatioInForce {
  ratio: number;
  /** The aggregate whose ratio won, or null if the host's own did. */
  aggregate: string | null;
  cloudAdmits: number;
  policyAllows: number;
  /** The aggregates ask for another ratio than the host is configured with. */
  drift: boolean;
}

export function ratioInForce(host: HostState, name: RatioName, policy: Policy): RatioInForce {
  const { amount, reserve } = RATIO_AMOUNTS[name];
  const { value, aggregate } = effectiveRatio(host, name, policy);
  const asked = aggregateRatio(host.profile, name)?.value ?? host.spec[name];
  return {
    ratio: value,
    aggregate,
    cloudAdmits: host.capacity[amount],
    policyAllows: allocatable(host.total[amount], host.spec[reserve], value),
    drift: asked !== host.spec[name] && host.total[amount] > 0,
  };
}

/** The limits that placement applies: the host's capacity under the ratios in force. */
export function capacityInForce(host: HostState, policy: Policy): HostAmounts {
  return {
    ...host.capacity,
    sharedVcpus: ratioInForce(host, 'cpuRatio', policy).policyAllows,
    memoryMiB: ratioInForce(host, 'ramRatio', policy).policyAllows,
  };
}
