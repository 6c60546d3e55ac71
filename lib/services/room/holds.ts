import { formatDeadline } from '@/lib/model/dates';
import { notFound } from '@/lib/model/errors';
import type { Host } from '@/lib/model/host';
import { vmPath } from '@/lib/model/paths';
import {
  describeExpected,
  type ExpectedVm,
  isExpected,
  isStillWanted,
  type RoomHold,
} from '@/lib/model/room-hold';
import type { Actor } from '@/lib/model/user';
import type { Vm } from '@/lib/model/vm';
import { roomFor } from '@/lib/planner/run/measure';
import { notify } from '../notifications/notify';
import { type ClusterChange, changeCluster } from '../store/cluster-change';
import { viewCluster } from '../store/read-cluster';

export interface HeldRoom extends RoomHold {
  host: string;
}

/** A host without holds has no such field, which is how the hosts that have some are found. */
export function withHolds({ holds: _earlier, ...host }: Host, holds: RoomHold[]): Host {
  return holds.length > 0 ? { ...host, holds } : host;
}

export function heldRoomsOn(hosts: Host[]): HeldRoom[] {
  return hosts.flatMap(({ name, holds = [] }) => holds.map((hold) => ({ ...hold, host: name })));
}

export async function listHolds(actor: Actor, cluster: string): Promise<HeldRoom[]> {
  const { state } = await viewCluster(actor, cluster);
  return heldRoomsOn(state.catalog.hosts).filter((hold) => isStillWanted(hold, state.vms));
}

export interface WantedRoom {
  expected: ExpectedVm;
  minutes: number;
}

/** Holds the room where the VM would go now. Null if it would go nowhere. */
export async function holdRoom(
  change: ClusterChange,
  { id, requestedBy }: Pick<RoomHold, 'id' | 'requestedBy'>,
  { expected, minutes }: WantedRoom,
): Promise<HeldRoom | null> {
  const placement = roomFor(change.state, expected);
  if (!placement) return null;
  const { spec } = change.state.host(placement.host);
  const until = new Date(Math.ceil(Date.now() / 60_000 + minutes) * 60_000);
  const hold = { id, expected, requestedBy, until: until.toISOString() };
  await change.saveItems('hosts', [withHolds(spec, [...(spec.holds ?? []), hold])]);
  await change.audit(
    'room.hold',
    `Held room on ${spec.name} for ${describeExpected(expected)}, until ${formatDeadline(until)}`,
  );
  return { ...hold, host: spec.name };
}

/** The hold has the plan's id. Gives a sentence for the plan's ending. */
export async function holdAfterPlan(
  change: ClusterChange,
  plan: Pick<RoomHold, 'id' | 'requestedBy'>,
  wanted: WantedRoom,
): Promise<string> {
  const held = await holdRoom(change, plan, wanted);
  if (!held) return 'It was taken before it could be held.';
  return `It is on ${held.host}, and its hold was set to last until ${formatDeadline(new Date(held.until))}.`;
}

export function releaseRoom(actor: Actor, cluster: string, id: string): Promise<void> {
  return changeCluster(actor, 'operate', { name: cluster }, async (change) => {
    const { hosts } = change.state.catalog;
    const held = heldRoomsOn(hosts).find((each) => each.id === id);
    if (!held) throw notFound('That hold');
    await endHolds(change, hosts, [held]);
    await change.audit('room.release', `Released the room for ${describeExpected(held.expected)}`);
  });
}

/** `hosts` are the cluster's as this change leaves them. */
export async function endHolds(
  change: ClusterChange,
  hosts: Host[],
  ended: RoomHold[],
): Promise<void> {
  const isOver = ({ id }: RoomHold) => ended.some((hold) => hold.id === id);
  const changed = hosts
    .filter(({ holds }) => holds?.some(isOver))
    .map((host) =>
      withHolds(
        host,
        (host.holds ?? []).filter((hold) => !isOver(hold)),
      ),
    );
  await change.saveItems('hosts', changed);
}

/** Ends a hold for each of these VMs that has just been given a host, and is one that was expected. */
export async function endHoldsOfArrivals(
  change: ClusterChange,
  hosts: Host[],
  vms: Vm[],
): Promise<void> {
  if (!change.state.has.holds) return;
  const open = heldRoomsOn(hosts);
  const ended: RoomHold[] = [];
  for (const vm of vms) {
    const { placement } = vm;
    if (!placement || vm.fault || change.state.vms.get(vm.id)?.placement) continue;
    // Room that is held for anyone is used up only on its own host.
    const hold = open.find(
      (each) =>
        !ended.includes(each) &&
        isExpected(each.expected, vm) &&
        (each.expected.project !== null || each.host === placement.host),
    );
    if (!hold) continue;
    ended.push(hold);
    const text = `${vm.name} has started on ${placement.host}, so the room for ${describeExpected(hold.expected)} is no longer held.`;
    await change.audit('room.taken', text);
    const href = vmPath(change.row.name, vm.id);
    await notify(
      change.tx,
      { email: hold.requestedBy },
      { title: `${vm.name} has found its room`, text, href },
    );
  }
  await endHolds(change, hosts, ended);
}
