import { Badge, type BadgeTone } from '@/components/ui/layout';
import type { RuleStatus } from '@/lib/services/enforcement/review';

const LOOKS: Record<RuleStatus['state'], { label: string; tone: BadgeTone }> = {
  advisory: { label: 'Advisory', tone: 'plain' },
  applying: { label: 'Applying', tone: 'accent' },
  enforced: { label: 'Enforced', tone: 'good' },
  drifted: { label: 'Drifted', tone: 'warn' },
  undone: { label: 'Undone', tone: 'plain' },
};

export function RuleBadge({ state }: Pick<RuleStatus, 'state'>) {
  return <Badge tone={LOOKS[state].tone}>{LOOKS[state].label}</Badge>;
}
