import { cancelOperationAction } from '@/app/(console)/activity/actions';
import { StepTable } from '@/components/plans/StepTable';
import { ActionButton } from '@/components/ui/ActionButton';
import { whyNotCancel } from '@/lib/model/operation';
import type { Step } from '@/lib/planner/plan';
import { whyNotInState } from '@/lib/planner/run/run-state';
import { whyStepWaits } from '@/lib/planner/run/steps';
import type { CheckedPlan } from '@/lib/services/plans/view';
import { replanAction, runStepAction } from './actions';

const VERBS: Record<Step['kind'], string> = {
  start: 'Start',
  migrate: 'Migrate',
  evacuate: 'Evacuate',
  repin: 'Repin',
};

interface Props {
  label: string;
  cluster: string;
  plan: CheckedPlan;
  shown: { first: number; most: number };
  isStanding?: boolean;
}

export function PlanSteps({ label, cluster, plan, shown, isStanding = false }: Props) {
  const { id, run, result, review, statuses, operations, hindrance, obstacles } = plan;

  function actionsFor(step: Step, index: number) {
    if (statuses[index] === 'done') return null;
    const operation = operations[index];
    if (operation && !operation.finishedAt) {
      return (
        <ActionButton
          size="small"
          action={cancelOperationAction.bind(null, cluster, operation.id)}
          unavailable={whyNotCancel(operation)}
        >
          Cancel
        </ActionButton>
      );
    }
    const obstacle = obstacles.find((each) => each.index === index);
    return (
      <>
        <ActionButton
          size="small"
          action={runStepAction.bind(null, cluster, id, index, isStanding)}
          unavailable={
            whyNotInState('step', run) ??
            obstacle?.why ??
            hindrance?.why ??
            plan.unapproved ??
            whyStepWaits(step, index, statuses)
          }
        >
          {VERBS[step.kind]}
        </ActionButton>
        {step.kind !== 'start' && (
          <ActionButton
            size="small"
            tone="quiet"
            action={replanAction.bind(null, cluster, id, { leaveAlone: step.vmId })}
            unavailable={whyNotInState('replan', run)}
          >
            Leave this VM alone
          </ActionButton>
        )}
      </>
    );
  }

  return (
    <StepTable
      {...{ label, cluster, shown, statuses, operations, obstacles, actionsFor }}
      steps={result.steps}
      vms={review.vms}
      isHeldUp={hindrance !== null}
    />
  );
}
