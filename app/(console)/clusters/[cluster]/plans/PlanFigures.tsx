import { formatScore } from '@/components/plans/ScoreTable';
import { Figure, MeterRow } from '@/components/ui/Meter';
import { count, formatDuration, formatMiB, formatNumber } from '@/lib/model/words';
import { countMoves, measureOf } from '@/lib/planner/review/answer';
import type { CheckedPlan } from '@/lib/services/plans/view';

export function PlanFigures({ plan }: { plan: CheckedPlan }) {
  const { request, result, review, seconds, pace } = plan;
  const measure = measureOf(request.goal);
  const cold = result.steps.filter((step) => step.cold).length;
  const speed = `${formatMiB(Math.round(pace.mibPerSecond))}/s`;
  return (
    <MeterRow>
      {measure && (
        <Figure
          label={measure}
          note={review.wattsSaved > 0 && `Saves ${formatNumber(review.wattsSaved)} W`}
        >
          {formatNumber(result.valueBefore ?? result.value)} → {formatNumber(result.value)}
        </Figure>
      )}
      <Figure label="Score">
        {formatScore(review.before.total)} → {formatScore(review.after.total)}
      </Figure>
      <Figure label="Moves" note={cold > 0 && `${formatNumber(cold)} cold`}>
        {formatNumber(countMoves(result))}
      </Figure>
      <Figure label="Memory to copy">{formatMiB(review.copiedMiB)}</Figure>
      <Figure
        label="Estimated duration"
        note={
          pace.measuredOn > 0
            ? `At ${speed}, from ${count(pace.measuredOn, 'migration')}`
            : `Assuming ${speed}`
        }
      >
        {formatDuration(seconds)}
      </Figure>
    </MeterRow>
  );
}
