/** A run is `ready` until someone starts it. One that is `cancelled` still brings back the hosts that are out. */
export const MAINTENANCE_STATES = ['ready', 'running', 'paused', 'done', 'cancelled'] as const;
export type MaintenanceState = (typeof MAINTENANCE_STATES)[number];

export type RunAction = 'start' | 'pause' | 'cancel' | 'amend';

const ALLOWED_IN: Record<RunAction, MaintenanceState[]> = {
  start: ['ready', 'paused'],
  pause: ['running'],
  cancel: ['running', 'paused'],
  amend: ['ready', 'running', 'paused'],
};

const BECAUSE: Record<MaintenanceState, string> = {
  ready: 'The run has not begun.',
  running: 'The run is already under way.',
  paused: 'The run is paused.',
  done: 'The run is done.',
  cancelled: 'The run was cancelled.',
};

/** Why an action is unavailable, or null if it is available. Buttons and services both ask here. */
export function whyNotInRun(action: RunAction, state: MaintenanceState): string | null {
  return ALLOWED_IN[action].includes(state) ? null : BECAUSE[state];
}
