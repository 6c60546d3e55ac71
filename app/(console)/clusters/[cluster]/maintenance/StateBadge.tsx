import { Badge, type BadgeTone } from '@/components/ui/layout';
import type { MaintenanceState } from '@/lib/planner/rolling/run-state';
import type { RunSummary } from '@/lib/services/maintenance/view';

const LOOKS: Record<MaintenanceState, { label: string; tone: BadgeTone }> = {
  ready: { label: 'Ready to review', tone: 'plain' },
  running: { label: 'Running', tone: 'accent' },
  paused: { label: 'Paused', tone: 'warn' },
  done: { label: 'Done', tone: 'good' },
  cancelled: { label: 'Cancelled', tone: 'plain' },
};

export function StateBadge({ run: { state, isWhole, isPlanning } }: { run: RunSummary }) {
  if (state === 'done' && !isWhole) return <Badge tone="warn">Done in part</Badge>;
  if (state === 'ready' && isPlanning) return <Badge>Planning</Badge>;
  return <Badge tone={LOOKS[state].tone}>{LOOKS[state].label}</Badge>;
}
