import { formatScore } from '@/components/plans/ScoreTable';
import { Figure, MeterRow } from '@/components/ui/Meter';
import { count, formatDuration, formatMiB, formatNumber } from '@/lib/model/words';
import { countMoves, measureOf } from '@/lib/planner/review/answer';
import { IN_PROGRESS } from '@/lib/planner/run/run-state';
import { indexesOf } from '@/lib/planner/run/steps';
import type { CheckedPlan } from '@/lib/services/plans/view';

export function PlanFigures({ plan }: { plan: CheckedPlan }) {
  const { request, result, review, run } = plan;
  const measure = measureOf(request.goal);
  const cold = result.steps.filter((step) => step.cold).length;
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
      {run === 'new' ? <Estimate plan={plan} /> : <Progress plan={plan} />}
    </MeterRow>
  );
}

function Estimate({ plan: { seconds, pace } }: { plan: CheckedPlan }) {
  const speed = `${formatMiB(Math.round(pace.mibPerSecond))}/s`;
  const note =
    pace.measuredOn > 0
      ? `At ${speed}, from ${count(pace.measuredOn, 'migration')}`
      : `Assuming ${speed}`;
  return (
    <Figure label="Estimated duration" note={note}>
      {formatDuration(seconds)}
    </Figure>
  );
}

function Progress({ plan }: { plan: CheckedPlan }) {
  const { run, statuses, secondsLeft } = plan;
  const note = IN_PROGRESS.includes(run)
    ? `About ${formatDuration(secondsLeft)} to go`
    : timeTaken(plan);
  return (
    <Figure label="Steps done" note={note}>
      {formatNumber(indexesOf(statuses, 'done').length)} of {formatNumber(statuses.length)}
    </Figure>
  );
}

/** Null if no step was sent, or if their records have been pruned. */
function timeTaken({ operations }: CheckedPlan): string | null {
  const times = operations
    .flatMap((operation) =>
      operation?.finishedAt ? [operation.createdAt, operation.finishedAt] : [],
    )
    .map((time) => Date.parse(time));
  if (times.length === 0) return null;
  return `In ${formatDuration((Math.max(...times) - Math.min(...times)) / 1000)}`;
}
