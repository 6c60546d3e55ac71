import { formatScore } from '@/components/plans/ScoreTable';
import { Figure, MeterRow } from '@/components/ui/Meter';
import { sum } from '@/lib/model/collections';
import { count, formatDuration, formatMiB, formatNumber } from '@/lib/model/words';
import { countMoves, measureOf } from '@/lib/planner/review/answer';
import { promiseOf } from '@/lib/planner/run/run';
import { IN_PROGRESS } from '@/lib/planner/run/run-state';
import { indexesOf } from '@/lib/planner/run/steps';
import type { CheckedPlan } from '@/lib/services/plans/view';

export function PlanFigures({ plan }: { plan: CheckedPlan }) {
  const { result, review, run, ending } = plan;
  const moves = result.steps.filter(
    ({ kind }, index) => kind === 'migrate' && (!ending || plan.statuses[index] === 'done'),
  );
  const cold = moves.filter((step) => step.cold).length;
  const score = ending?.figures?.after ?? review.after;
  return (
    <MeterRow>
      <Gain plan={plan} />
      {plan.request.goal.kind === 'evacuate' && (
        <Figure label="Evacuations">
          {formatNumber(result.steps.length - countMoves(result))}
        </Figure>
      )}
      <Figure label="Score" note={run !== 'new' && (ending?.figures ? 'Measured' : 'As planned')}>
        {formatScore(review.before.total)} → {formatScore(score.total)}
      </Figure>
      <Figure label="Moves" note={cold > 0 && `${formatNumber(cold)} cold`}>
        {formatNumber(moves.length)}
      </Figure>
      <Figure label={ending ? 'Memory copied' : 'Memory to copy'}>
        {formatMiB(sum(moves, ({ vmId }) => review.vms[vmId]?.memoryMiB ?? 0))}
      </Figure>
      {run === 'new' ? <Estimate plan={plan} /> : <Progress plan={plan} />}
    </MeterRow>
  );
}

function Gain({ plan }: { plan: CheckedPlan }) {
  const { request, result, review, run, ending } = plan;
  const measure = measureOf(request.goal);
  if (!measure) return null;
  const { valueBefore = result.value } = result;
  const value = ending?.value ?? null;
  const { before, after } =
    value === null ? { before: valueBefore, after: result.value } : promiseOf(plan);
  const { wattsSaved } = ending ?? review;
  const notes = [
    value === null && run !== 'new' && 'As planned',
    value !== null && (value === after ? 'Measured' : `Measured, ${formatNumber(after)} planned`),
    wattsSaved > 0 && `Saves ${formatNumber(wattsSaved)} W`,
  ];
  return (
    <Figure label={measure} note={notes.filter(Boolean).join('. ')}>
      {formatNumber(before)} → {formatNumber(value ?? after)}
    </Figure>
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
  const { run, statuses, secondsLeft, measuring } = plan;
  const note =
    IN_PROGRESS.includes(run) && !measuring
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
