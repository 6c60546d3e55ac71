import { z } from 'zod';
import { byName, itemAt, range, sum } from '@/lib/model/collections';
import { invalid } from '@/lib/model/errors';
import { nameSchema } from '@/lib/model/fields';
import { seededRandom } from '@/lib/model/random';
import type { Snapshot } from '@/lib/model/snapshot';
import type { Vm } from '@/lib/model/vm';
import { prepareChecks, shortagesOn } from '@/lib/scheduler/checks';
import { describeShortage } from '@/lib/scheduler/policy';
import { requestFor } from '@/lib/scheduler/request';
import { runningAt, schedule } from '@/lib/scheduler/schedule';
import type { ClusterState } from '@/lib/scheduler/state/cluster-state';
import { checkEffort, mixSchema, newcomers, stateWithoutQuotas } from './arrivals';
import { withHostsLike, withoutHosts } from './hosts';

const MOST_VMS = 5000;

export const sizingSchema = z.strictObject({
  like: nameSchema,
  demand: mixSchema
    .min(1, 'Name at least one flavor.')
    .refine((mix) => sum(mix, ({ amount }) => amount) <= MOST_VMS, 'Ask for 5,000 VMs at most.'),
  /** Whether the demand may use the room that the present hosts have. */
  usesPresentRoom: z.boolean().default(true),
});
export type SizingQuestion = z.output<typeof sizingSchema>;

export type Sizing =
  | {
      /** With this many every VM started, and with one fewer not. */
      hosts: number;
      vms: number;
      /** How many were refused with one host fewer. Null if no host is needed. */
      refusedWithOneFewer: number | null;
    }
  /** No number of such hosts will do. */
  | { hosts: null; flavor: string; reasons: string[] };

/** Tries numbers of hosts by starting the whole demand through the scheduler, in a shuffled order. */
export function sizeFor(snapshot: Snapshot, question: SizingQuestion): Sizing {
  const queue = queueOf(snapshot, question);
  const present = new Set(snapshot.hosts.map(({ name }) => name));
  function stateWith(hosts: number): ClusterState {
    const grown = withHostsLike(snapshot, question.like, hosts);
    const tried = question.usesPresentRoom ? grown : withoutHosts({ ...grown, vms: [] }, present);
    checkEffort(queue.length, tried.hosts.length, 'demand');
    return stateWithoutQuotas(tried);
  }

  // `tooFew` has been seen to fail, and `enough` ends as a number that has been seen to work.
  let tooFew = -1;
  let refusedWithTooFew: number | null = null;
  let enough = 0;
  for (;;) {
    const state = stateWith(enough);
    const refused = startAll(state, queue);
    if (refused.length === 0) break;
    // Once a new host stays empty, more of them would change nothing.
    const spare = state.hosts.find((host) => !present.has(host.name) && host.used.vms === 0);
    if (spare) {
      const vm = itemAt(refused, 0);
      const shortages = shortagesOn(prepareChecks(state, requestFor(state, vm)), spare);
      return { hosts: null, flavor: vm.flavor.name, reasons: shortages.map(describeShortage) };
    }
    [tooFew, refusedWithTooFew] = [enough, refused.length];
    enough = Math.max(1, 2 * enough);
  }
  while (enough - tooFew > 1) {
    const middle = Math.floor((tooFew + enough) / 2);
    const refused = startAll(stateWith(middle), queue).length;
    if (refused === 0) enough = middle;
    else [tooFew, refusedWithTooFew] = [middle, refused];
  }
  return { hosts: enough, vms: queue.length, refusedWithOneFewer: refusedWithTooFew };
}

/** Addresses are left out, since no host brings any. */
function queueOf(snapshot: Snapshot, { demand }: SizingQuestion): Vm[] {
  const random = seededRandom(1);
  const newcomer = newcomers(snapshot, random);
  const flavors = byName(snapshot.flavors);
  return demand
    .flatMap(({ flavor: name, amount }) => {
      const flavor = flavors.get(name);
      if (!flavor) throw invalid(`There is no flavor named ${name}.`, 'demand');
      return range(0, amount).map(() => ({ ...newcomer(flavor), publicIp: false }));
    })
    .map((vm) => ({ vm, turn: random.next() }))
    .sort((a, b) => a.turn - b.turn)
    .map(({ vm }) => vm);
}

/** Gives those that were refused. */
function startAll(state: ClusterState, queue: Vm[]): Vm[] {
  return queue.filter((vm) => {
    const { placement } = schedule(state, requestFor(state, vm));
    if (placement) state.put(runningAt(vm, placement));
    return !placement;
  });
}
