import { z } from 'zod';

/** In order. `checking` waits for the cloud to hear from the host. */
const OPEN_PHASES = ['emptying', 'handed-over', 'checking', 'returning'] as const;
export const PHASES = [...OPEN_PHASES, 'done', 'skipped'] as const;
export type Phase = (typeof PHASES)[number];

const time = z.iso.datetime();

/** One host's part in a run. A host that is still waiting has none. */
export const turnSchema = z.object({
  host: z.string(),
  phase: z.enum(PHASES),
  /** Null for a host that was skipped before its wave. */
  wave: z.int().nullable(),
  beganAt: time,
  /** When its phase began. */
  since: time,
  /** The run has yet to return it to service. One that was out before its turn stays so. */
  reopens: z.boolean().default(false),
  /** The VMs that the run has stopped, and has yet to start. */
  stoppedVmIds: z.array(z.string()).default([]),
  /** It is back, and some of those VMs did not start. They get one more start once the run goes on. */
  restartFailed: z.boolean().optional(),
  /** What becomes of a host that returns without having been handed over. */
  fate: z.enum(['skipped', 'waiting']).optional(),
  /** The run pauses if the host is not back by then. */
  dueAt: time.optional(),
  /** Of the one token that can mark it as done. */
  tokenHash: z.string().optional(),
  /** `sending` stays if Headroom stopped before the webhook had answered. */
  delivery: z.enum(['sending', 'accepted', 'failed']).optional(),
  /** The run has paused once because a VM began to run on it after the hand-over. */
  wasOccupied: z.boolean().optional(),
  doneBy: z.string().optional(),
  note: z.string().optional(),
});
export type Turn = z.output<typeof turnSchema>;

export function isOpen({ phase }: Pick<Turn, 'phase'>): boolean {
  return phase !== 'done' && phase !== 'skipped';
}

/** It is in other hands, and may be off. */
export function isAway({ phase }: Turn): boolean {
  return phase === 'handed-over' || phase === 'checking';
}

export function inPhase(turn: Turn, phase: Phase, now: Date, more: Partial<Turn> = {}): Turn {
  const { tokenHash: _spent, restartFailed: _over, ...rest } = turn;
  return { ...rest, phase, since: now.toISOString(), ...more };
}

/** For a host whose wave has not begun. */
export function skippedEarly(host: string, now: Date, note: string): Turn {
  const since = now.toISOString();
  return {
    host,
    phase: 'skipped',
    wave: null,
    beganAt: since,
    since,
    reopens: false,
    stoppedVmIds: [],
    note,
  };
}
