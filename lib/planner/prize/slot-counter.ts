import { byScope, type Check, passes, prepareChecks } from '@/lib/scheduler/checks';
import { type Request, requestFor } from '@/lib/scheduler/request';
import type { Filter } from '@/lib/scheduler/rule';
import { runningAt, settleOn } from '@/lib/scheduler/schedule';
import type { ClusterState } from '@/lib/scheduler/state/cluster-state';
import type { HostState } from '@/lib/scheduler/state/host-state';
import type { Kind } from '../problem/kind';

/** Stops the count for a flavor that uses up nothing. */
const MOST_PER_HOST = 100_000;

/** Counts as `countSlots` does, but one host at a time. */
export class SlotCounter {
  private readonly request: Request;
  private clusterChecks: Check[] = [];
  private hostChecks: Check[] = [];
  private isExact = true;

  constructor(
    private readonly state: ClusterState,
    readonly kind: Kind,
    private readonly filters: readonly Filter[],
  ) {
    this.request = requestFor(state, kind.sample);
    this.prepare();
  }

  prepare(): void {
    const lasting = this.filters.filter((filter) => !filter.passing);
    const { clusterChecks, hostChecks } = byScope(prepareChecks(this.state, this.request, lasting));
    this.clusterChecks = clusterChecks;
    this.hostChecks = hostChecks;
    this.isExact = hostChecks.every(
      ({ filter }) => filter.countsExactly?.(this.request) ?? filter.kind !== 'opaque',
    );
  }

  /** What the limits on the cluster as a whole allow. */
  inCluster(): number {
    const [anyHost] = this.state.hosts;
    return anyHost ? leastRoom(this.clusterChecks, anyHost) : 0;
  }

  on(host: HostState): number {
    const { state, request, hostChecks } = this;
    if (this.isExact) return Math.min(leastRoom(hostChecks, host), MOST_PER_HOST);
    return state.trial(() => {
      let slots = 0;
      while (slots < MOST_PER_HOST && passes(hostChecks, host)) {
        const placement = settleOn(state, request, host);
        if (!placement) break;
        // No real id holds a line break.
        state.put(runningAt({ ...request.vm, id: `slot\n${slots++}` }, placement));
      }
      return slots;
    });
  }
}

function leastRoom(checks: Check[], host: HostState): number {
  let least = Infinity;
  for (const { room } of checks) {
    least = Math.min(least, room(host));
    if (least === 0) break;
  }
  return least;
}
