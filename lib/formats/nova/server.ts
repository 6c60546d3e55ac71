import { AWAITING_CONFIRMATION, PRIORITIES, type Priority } from '@/lib/model/vm';
import { BEING_BUILT, IN_ERROR } from '@/lib/model/vm-status';

/** Keys of server metadata. Nova shows neither a hint nor, before 2.96, the zone asked for. */
export const PRIORITY_KEY = 'headroom:priority';
export const ZONE_KEY = 'headroom:zone';

/** `nova.compute.power_state` */
export const POWER_STATES = {
  nostate: 0,
  running: 1,
  paused: 3,
  shutdown: 4,
  crashed: 6,
  suspended: 7,
};

/** An offloaded server is plainly stopped and on no host: a start brings it back. */
const PLAIN_STATES = ['active', 'stopped', 'shelved_offloaded'];

const STATE_WORDS = new Map([
  ['error', IN_ERROR],
  ['resized', AWAITING_CONFIRMATION],
  ['rescued', 'in rescue'],
  ['soft-delete', 'deleted, but not yet reclaimed'],
  ['building', BEING_BUILT],
]);

export interface ServerState {
  vmState: string;
  task: string | null;
  powerState: number | null;
}

export function hasPowerOn({ vmState, powerState }: ServerState): boolean {
  if (vmState === 'stopped') return false;
  const { running, paused } = POWER_STATES;
  return vmState === 'active' || powerState === running || powerState === paused;
}

export function cloudStateOf({ vmState, task }: ServerState): string | undefined {
  if (!PLAIN_STATES.includes(vmState)) return STATE_WORDS.get(vmState) ?? vmState;
  if (task === null) return undefined;
  return task === 'migrating' ? task : `busy (${task.replace(/[_-]/g, ' ')})`;
}

/**
 * The zone that a server asked for: null for none, and undefined where nothing tells. `pinned` is
 * Nova's word, from microversion 2.96.
 */
export function zoneAskedFor(
  pinned: string | null | undefined,
  metadata: Record<string, string>,
): string | null | undefined {
  return pinned === undefined ? metadata[ZONE_KEY] || undefined : pinned;
}

export function priorityAskedFor(metadata: Record<string, string>): Priority | undefined {
  return PRIORITIES.find((priority) => priority === metadata[PRIORITY_KEY]);
}
