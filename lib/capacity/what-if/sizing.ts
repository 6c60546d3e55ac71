import { z } from 'zod';
import {
  byName,
  cached,
  firstDuplicate,
  groupBy,
  itemAt,
  nameOf,
  range,
  sum,
} from '@/lib/model/collections';
import { invalid } from '@/lib/model/errors';
import { nameSchema } from '@/lib/model/fields';
import { seededRandom } from '@/lib/model/random';
import type { Snapshot } from '@/lib/model/snapshot';
import type { Vm } from '@/lib/model/vm';
import { placeAll } from '@/lib/scheduler/batch';
import { prepareChecks, shortagesOn } from '@/lib/scheduler/checks';
import { describeShortage } from '@/lib/scheduler/policy';
import { requestFor } from '@/lib/scheduler/request';
import { ClusterState } from '@/lib/scheduler/state/cluster-state';
import type { HostState } from '@/lib/scheduler/state/host-state';
import { doubtAbout } from '../doubt';
import { SlotCounter } from '../slot-counter';
import { checkEffort, mixSchema, newcomers, stateWithoutQuotas } from './arrivals';
import { type Counts, cheapestMix, costOf, type Purchase } from './cheapest-mix';
import { describeHost, hostsByKind, withHostsLike, withoutHosts } from './hosts';

const MOST_VMS = 5000;

const MOST_KINDS = 8;

/** Hosts times starts, over all tries. Past it, the search for a cheaper mix ends. */
const MOST_EFFORT = 60_000_000;

const kindSchema = z.strictObject({
  like: nameSchema.describe('A host whose hardware, settings and aggregates the new ones have.'),
  price: z.number().positive().max(1e12).optional().describe('Without prices, each counts as 1.'),
});

export const sizingSchema = z.strictObject({
  kinds: z
    .array(kindSchema)
    .max(MOST_KINDS)
    .refine(
      (kinds) => new Set(kinds.map(({ price }) => price === undefined)).size < 2,
      'Give every kind a price, or none.',
    )
    .refine((kinds) => !firstDuplicate(kinds.map(({ like }) => like)), 'A kind is listed twice.')
    .default([])
    .describe("Left out, it is the cluster's commonest kind for each flavor."),
  demand: mixSchema.refine(
    (mix) => sum(mix, ({ amount }) => amount) <= MOST_VMS,
    'Ask for 5,000 VMs at most.',
  ),
  usesPresentRoom: z
    .boolean()
    .default(true)
    .describe('Whether the demand may use the room that the present hosts have.'),
  spares: z.int().min(0).max(10).default(0).describe('Further hosts of each kind that is needed.'),
});
export type SizingQuestion = z.output<typeof sizingSchema>;
type Kind = SizingQuestion['kinds'][number];

export interface Order extends Kind {
  /** The kind's size, in words. */
  size: string;
  hosts: number;
  spares: number;
}

export type Sizing =
  | {
      /** With these every VM started, and with any one host fewer not. */
      orders: Order[];
      /** With the spares. Null without prices. */
      cost: number | null;
      vms: number;
      /** The fewest that were refused with one host fewer. Null if no host is needed. */
      refusedWithOneFewer: number | null;
      /** Fewer may do: a VM that was refused might fit on a host of which too little is known. */
      isInDoubt: boolean;
    }
  /** No number of such hosts will do, or with `isInDoubt`, too little is known of them to tell. */
  | { orders: null; flavor: string; reasons: string[]; isInDoubt: boolean };

/** Tries numbers of hosts by starting the whole demand through the scheduler, in a shuffled order. */
export function sizeFor(snapshot: Snapshot, question: SizingQuestion): Sizing {
  const queue = queueOf(snapshot, question);
  const today = new ClusterState({ ...snapshot, vms: [] });
  const kinds = question.kinds.length > 0 ? question.kinds : commonestKinds(today, queue);
  const present = new Set(snapshot.hosts.map(nameOf));
  let effort = 0;

  function tryWith(counts: Counts) {
    let grown = snapshot;
    const added = kinds.map(({ like }, index) => {
      const before = grown.hosts.length;
      grown = withHostsLike(grown, like, itemAt(counts, index));
      return grown.hosts.slice(before).map(nameOf);
    });
    const tried = question.usesPresentRoom ? grown : withoutHosts({ ...grown, vms: [] }, present);
    checkEffort(queue.length, tried.hosts.length, 'demand');
    effort += queue.length * tried.hosts.length + 20 * tried.vms.length;
    const state = stateWithoutQuotas(tried);
    const refused = placeAll(state, queue);
    const empty = added.map((names) =>
      names.map((name) => state.host(name)).find(({ used }) => used.vms === 0),
    );
    return { state, refused, empty };
  }

  let enough: Counts = kinds.map(() => 0);
  for (let tried = tryWith(enough); tried.refused.length > 0; tried = tryWith(enough)) {
    // Once a new host stays empty, more of its kind would change nothing.
    const { state, refused, empty } = tried;
    if (empty.every((host) => host !== undefined)) return refusalOn(state, empty, refused);
    enough = enough.map((amount, index) => (empty[index] ? amount : Math.max(1, 2 * amount)));
  }

  const refusals = new Map<string, number>();
  const refusedWith = (counts: Counts) =>
    cached(refusals, counts.join(), () => tryWith(counts).refused.length);
  const { spares } = question;
  const purchase: Purchase = {
    prices: kinds.map(({ price = 1 }) => price),
    spares,
    most: queue.length,
    suffices: (counts) => refusedWith(counts) === 0,
    isOutOfTime: () => effort > MOST_EFFORT,
  };
  const counts = cheapestMix(purchase, enough);
  const oneFewer = counts.flatMap((amount, index) =>
    amount > 0 ? [counts.with(index, amount - 1)] : [],
  );
  const orders = kinds.map((kind, index) => ({
    ...kind,
    size: describeHost(today.host(kind.like)),
    hosts: itemAt(counts, index),
    spares,
  }));
  return {
    orders: orders.filter(({ hosts }) => hosts > 0),
    cost: kinds[0]?.price === undefined ? null : costOf(purchase, counts),
    vms: queue.length,
    refusedWithOneFewer: oneFewer.length > 0 ? Math.min(...oneFewer.map(refusedWith)) : null,
    isInDoubt: !today.isFullyKnown && oneFewer.map(tryWith).some(mayFit),
  };
}

/** For each flavor, the kind with the most hosts that could take it. `empty` has no VMs. */
function commonestKinds(empty: ClusterState, queue: Vm[]): Kind[] {
  const kinds = hostsByKind(empty)
    .sort((a, b) => b.length - a.length)
    .map((alike) => alike.find(({ spec }) => spec.status === 'enabled') ?? itemAt(alike, 0));
  const chosen = new Set<HostState>();
  for (const [vm] of groupBy(queue, ({ flavor }) => flavor.name).values()) {
    const counter = vm && new SlotCounter(empty, vm);
    const kind = kinds.find((host) => counter?.suits(host));
    if (kind) chosen.add(kind);
  }
  const hosts = chosen.size > 0 ? [...chosen] : kinds.slice(0, 1);
  if (hosts.length === 0) throw invalid('No host of known size is there to go by.', 'kinds');
  return hosts.map(({ name }) => ({ like: name }));
}

/** Names a VM that the empty hosts are sure to refuse, if there is one. */
function refusalOn(state: ClusterState, empty: HostState[], refused: Vm[]): Sizing {
  const sure = refused.find((vm) => !empty.some(doubtAbout(state, requestFor(state, vm))));
  const vm = sure ?? itemAt(refused, 0);
  const checks = prepareChecks(state, requestFor(state, vm));
  const reasons = empty.flatMap((host) => shortagesOn(checks, host).map(describeShortage));
  return { orders: null, flavor: vm.flavor.name, reasons: [...new Set(reasons)], isInDoubt: !sure };
}

function mayFit({ state, refused }: { state: ClusterState; refused: Vm[] }): boolean {
  return refused.some((vm) => state.hosts.some(doubtAbout(state, requestFor(state, vm))));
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
