import { randomUUID } from 'node:crypto';
import { stated } from '@/lib/model/collections';
import { conflict, invalid, parseInput } from '@/lib/model/errors';
import { labelSchema } from '@/lib/model/fields';
import { DEFAULT_HOLD_MINUTES, type ExpectedVm, holdMinutesSchema } from '@/lib/model/room-hold';
import type { Actor } from '@/lib/model/user';
import type { Vm } from '@/lib/model/vm';
import { planRequestSchema } from '@/lib/planner/review/request';
import type { ClusterState } from '@/lib/scheduler/state/cluster-state';
import { queuePlan } from '../plans/create';
import { changeCluster } from '../store/cluster-change';
import { imagineVm, questionSchema } from '../vms/draft';
import { type HeldRoom, heldRoomsOn, holdRoom } from './holds';

export const roomRequestSchema = questionSchema.partial({ flavor: true }).extend({
  vmId: labelSchema
    .optional()
    .describe('A server that found no host, in place of the other fields.'),
  minutes: holdMinutesSchema.default(DEFAULT_HOLD_MINUTES).describe('How long the room is held.'),
});

/** The room is held at once if it is there. Otherwise a plan is to make it, and then holds it. */
export type RoomOutcome = { hold: HeldRoom; planId: null } | { hold: null; planId: string };

/** Makes room for a VM that someone else will create. It creates none itself. */
export function makeRoomFor(actor: Actor, cluster: string, input: unknown): Promise<RoomOutcome> {
  return changeCluster(actor, 'operate', { name: cluster }, async (change) => {
    const { state } = change;
    const { vmId, minutes, ...question } = parseInput(roomRequestSchema, input);
    if ((vmId === undefined) === (question.flavor === undefined))
      throw invalid('Give either a flavor, or the id of a server that found no host.', 'flavor');
    const expected =
      vmId === undefined ? expectedLike(imagineVm(state, question)) : retryOf(state, vmId);

    // Asking twice, as from two tabs, must not hold the room twice.
    const earlier = heldRoomsOn(state.catalog.hosts).find(
      (each) => vmId && each.expected.failed?.id === vmId,
    );
    const hold =
      earlier ??
      (await holdRoom(
        change,
        { id: randomUUID(), requestedBy: actor.email },
        { expected, minutes },
      ));
    if (hold) return { hold, planId: null };
    const request = planRequestSchema.parse({ goal: { kind: 'hold-room', expected, minutes } });
    return { hold: null, planId: await queuePlan(change, request) };
  });
}

function expectedLike({
  flavor,
  project,
  priority,
  group,
  zone,
  imageProperties,
  pciRequests,
}: Vm): ExpectedVm {
  return {
    flavor,
    project: project || null,
    priority,
    group,
    zone,
    ...stated({ imageProperties, pciRequests }),
  };
}

function retryOf(state: ClusterState, vmId: string): ExpectedVm {
  const vm = state.vm(vmId);
  const room = state.roomOf(vm);
  if (room) throw conflict(`${vm.name} has its room on ${room.host}.`);
  if (vm.flavor.standIn) throw conflict(`The size of ${vm.name} is unknown.`);
  return { ...expectedLike(vm), failed: { id: vm.id, name: vm.name } };
}
