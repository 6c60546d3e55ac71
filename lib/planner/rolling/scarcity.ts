import type { HostState } from '@/lib/scheduler/state/host-state';
import type { Kind } from '../problem/kind';
import { admits } from '../problem/problem';
import type { DraftHost } from '../search/draft-host';

const STEPS = 4;

/**
 * Squeaky-wheel optimisation: when a VM needs an extra move, the hosts that could have taken it
 * become dearer, so that in later tries VMs with other choices leave their room alone.
 */
export class Scarcity {
  private readonly blame = new Map<HostState, number>();
  private most = 0;

  note(kind: Kind, hosts: readonly DraftHost[]): void {
    const suited = hosts.filter((host) => admits(host, kind));
    for (const { state } of suited) {
      const blame = (this.blame.get(state) ?? 0) + 1 / suited.length;
      this.blame.set(state, blame);
      this.most = Math.max(this.most, blame);
    }
  }

  /** From 0 to 1, in a few steps, so that the tightest fit still decides between like hosts. */
  of(host: HostState): number {
    return Math.round((STEPS * (this.blame.get(host) ?? 0)) / (this.most || 1)) / STEPS;
  }
}
