import type { Plan } from '@/lib/planner/plan';
import type { PlanRequest } from '@/lib/planner/review/request';
import type { RunState } from '@/lib/planner/run/run-state';
import { Badge, type BadgeTone } from '../ui/layout';

interface Look {
  label: string;
  tone: BadgeTone;
}

interface Run {
  run: RunState;
  request: PlanRequest;
  result: Plan | null;
}

const LOOKS: Record<RunState, Look> = {
  new: { label: 'Not begun', tone: 'plain' },
  stepping: { label: 'Step by step', tone: 'accent' },
  running: { label: 'Running', tone: 'accent' },
  paused: { label: 'Paused', tone: 'warn' },
  done: { label: 'Done', tone: 'good' },
  failed: { label: 'Failed', tone: 'bad' },
  cancelled: { label: 'Cancelled', tone: 'plain' },
};

/** A green "Done" on a drain that left VMs behind would say that the host may be switched off. */
export function lookOf({ run, request, result }: Run): Look {
  const leavesVms = request.goal.kind === 'drain' && (result?.blockers.length ?? 0) > 0;
  return run === 'done' && leavesVms ? { label: 'Done in part', tone: 'warn' } : LOOKS[run];
}

export function RunBadge({ plan }: { plan: Run }) {
  const { label, tone } = lookOf(plan);
  return <Badge tone={tone}>{label}</Badge>;
}
