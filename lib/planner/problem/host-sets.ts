import type { HostState } from '@/lib/scheduler/state/host-state';
import type { HostTest } from './eligibility';

/** Equal sets are the same object. */
export interface HostSet {
  number: number;
  /** By host index: 1 for a member. */
  members: Uint8Array;
}

const BYTES = new TextDecoder();

/** Makes sets of a cluster's hosts, and walks the hosts only for one that it has not made before. */
export class HostSets {
  private readonly byMembers = new Map<string, HostSet>();
  private readonly byTest = new WeakMap<HostTest, HostSet>();
  private readonly intersections = new Map<string, HostSet>();

  constructor(private readonly hosts: readonly HostState[]) {}

  passing(test: HostTest): HostSet {
    const known = this.byTest.get(test);
    if (known) return known;
    const members = new Uint8Array(this.hosts.length);
    this.hosts.forEach((host, index) => {
      if (test(host)) members[index] = 1;
    });
    const set = this.setOf(members);
    this.byTest.set(test, set);
    return set;
  }

  commonTo(sets: HostSet[]): HostSet {
    const distinct = [...new Set(sets)];
    const key = distinct.map(({ number }) => number).join();
    const known = this.intersections.get(key);
    if (known) return known;
    const common = new Uint8Array(this.hosts.length).fill(1);
    for (const { members } of distinct) {
      for (let index = 0; index < common.length; index++) {
        if (members[index] === 0) common[index] = 0;
      }
    }
    const set = this.setOf(common);
    this.intersections.set(key, set);
    return set;
  }

  private setOf(members: Uint8Array): HostSet {
    const key = BYTES.decode(members);
    const set = this.byMembers.get(key) ?? { number: this.byMembers.size, members };
    this.byMembers.set(key, set);
    return set;
  }
}
