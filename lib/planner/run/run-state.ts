/** `stepping` is a plan that someone carries out by hand, a step at a time. */
export type RunState = 'new' | 'stepping' | 'running' | 'paused' | 'done' | 'failed' | 'cancelled';

export type PlanAction = 'step' | 'run' | 'pause' | 'cancel' | 'replan' | 'discard';

/** While a plan is in one of these, no other plan may touch its hosts. */
export const IN_PROGRESS: RunState[] = ['stepping', 'running', 'paused'];

const ALLOWED_IN: Record<PlanAction, RunState[]> = {
  step: ['new', 'stepping', 'paused', 'failed'],
  // Steps that were done by hand may leave hosts to power off.
  run: ['new', 'stepping', 'paused', 'failed', 'done'],
  pause: ['running'],
  cancel: IN_PROGRESS,
  replan: ['new', 'stepping', 'paused', 'done', 'failed', 'cancelled'],
  discard: ['new', 'done', 'failed', 'cancelled'],
};

const BECAUSE: Record<RunState, string> = {
  new: 'The plan has not begun.',
  stepping: 'The plan is being carried out step by step.',
  running: 'The plan is running.',
  paused: 'The plan is paused.',
  done: 'The plan is done.',
  failed: 'The plan has stopped.',
  cancelled: 'The plan was cancelled.',
};

/** Why an action is unavailable, or null if it is available. Buttons and services both ask here. */
export function whyNotInState(action: PlanAction, state: RunState): string | null {
  return ALLOWED_IN[action].includes(state) ? null : BECAUSE[state];
}
