import { ActionButton } from '@/components/ui/ActionButton';
import { AutoRefresh } from '@/components/ui/AutoRefresh';
import { Facts, PageHeader } from '@/components/ui/layout';
import { formatNumber } from '@/lib/model/words';
import { measureOf } from '@/lib/planner/review/answer';
import type { StoredPlan } from '@/lib/services/plans/view';
import { discardPlanAction, replanAction, stopSearchAction } from '../actions';

/** A plan that has no answer: the planner is at work, or has failed. */
export function Searching({ cluster, plan }: { cluster: string; plan: StoredPlan }) {
  const { id, title, error, request, progress, stopRequested } = plan;
  if (error) {
    return (
      <PageHeader title={title} answer={error}>
        <ActionButton action={replanAction.bind(null, cluster, id, {})}>Plan again</ActionButton>
        <ActionButton action={discardPlanAction.bind(null, cluster, id)}>Discard</ActionButton>
      </PageHeader>
    );
  }
  const figure = (value: number | null | undefined) =>
    value == null ? 'none yet' : formatNumber(value);
  const measure = measureOf(request.goal) ?? 'Moves';
  return (
    <>
      <PageHeader
        title={title}
        answer={`Looking for the best plan, for up to ${formatNumber(request.seconds)} s…`}
      >
        <ActionButton
          action={stopSearchAction.bind(null, cluster, id)}
          unavailable={stopRequested ? 'The search is ending.' : null}
        >
          Stop, and keep the best so far
        </ActionButton>
      </PageHeader>
      <Facts
        items={{
          [`${measure}, best so far`]: figure(progress?.value),
          'No plan does better than': figure(progress?.bound),
        }}
      />
      <AutoRefresh everyMs={700} />
    </>
  );
}
