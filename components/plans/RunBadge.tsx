import type { RunState } from '@/lib/planner/run/run-state';
import { Badge, type BadgeTone } from '../ui/layout';

export const RUN_LOOKS: Record<RunState, { label: string; tone: BadgeTone }> = {
  new: { label: 'Not begun', tone: 'plain' },
  stepping: { label: 'Step by step', tone: 'accent' },
  running: { label: 'Running', tone: 'accent' },
  paused: { label: 'Paused', tone: 'warn' },
  done: { label: 'Done', tone: 'good' },
  failed: { label: 'Failed', tone: 'bad' },
  cancelled: { label: 'Cancelled', tone: 'plain' },
};

export function RunBadge({ run }: { run: RunState }) {
  const { label, tone } = RUN_LOOKS[run];
  return <Badge tone={tone}>{label}</Badge>;
}
