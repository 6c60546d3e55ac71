import { type OperationView, whyNotCancel } from '@/lib/model/operation';
import type { Placement, Vm } from '@/lib/model/vm';
import { formatMiB } from '@/lib/model/words';
import type { Step } from '@/lib/planner/plan';
import { whyStepWaits } from '@/lib/planner/progress';
import { describeReason, describeTrades } from '@/lib/planner/words';
import { tagAt } from '../core-map/cpu-look';
import { LiveStatus } from '../operations/LiveStatus';
import type { CancelAction } from '../operations/TaskDrawer';
import { clusterPaths } from '../paths';
import { ActionButton } from '../ui/ActionButton';
import type { ActionResult } from '../ui/action-result';
import { TextLink } from '../ui/Button';
import { TableFrame, TableHead } from '../ui/layout';
import { taggedVms } from './tags';

interface Props {
  cluster: string;
  steps: Step[];
  vms: ReadonlyMap<string, Vm>;
  operations: (OperationView | null)[];
  /** Why no further step may be sent. */
  outdated: string | null;
  runStep(index: number): Promise<ActionResult>;
  cancel: CancelAction;
}

export function StepTable({ cluster, steps, vms, operations, outdated, runStep, cancel }: Props) {
  const paths = clusterPaths(cluster);
  const tagged = taggedVms(steps);
  const nameOf = (id: string) => vms.get(id)?.name ?? id;
  const place = ({ host, cells }: Placement) => (
    <span className="whitespace-nowrap">
      <TextLink href={paths.host(host)}>{host}</TextLink>
      {cells.length > 0 && (
        <span className="text-xs text-muted"> node {cells.map(({ cell }) => cell).join('+')}</span>
      )}
    </span>
  );

  return (
    <TableFrame label="Steps" endsWithActions>
      <TableHead headers={['Step', 'VM', 'From', 'To', 'Why', 'Status', 'Action']} />
      <tbody>
        {steps.map((step, index) => {
          const flavor = vms.get(step.vmId)?.flavor;
          const operation = operations[index];
          const waits = outdated ? 'Out of date.' : whyStepWaits(step, index, operations);
          return (
            <tr key={index}>
              <td className="text-muted">{index + 1}</td>
              <td className="whitespace-nowrap">
                <span className="mr-2 font-mono font-semibold">
                  {tagAt(tagged.indexOf(step.vmId))}
                </span>
                <TextLink href={paths.vm(step.vmId)}>{nameOf(step.vmId)}</TextLink>
                {flavor && (
                  <span className="block text-xs text-muted">
                    {flavor.vcpus} vCPU, {formatMiB(flavor.memoryMiB)}
                  </span>
                )}
              </td>
              <td>{step.from ? place(step.from) : <span className="text-muted">no host</span>}</td>
              <td>{place(step.to)}</td>
              <td className="min-w-40">
                {describeReason(step.reason, nameOf)} {describeTrades(step)}
              </td>
              <td className="w-40">
                {operation ? (
                  <LiveStatus operation={operation} />
                ) : (
                  <span className="text-xs text-muted">{waits ?? 'Ready'}</span>
                )}
              </td>
              <td>
                {operation && !operation.finishedAt ? (
                  <ActionButton
                    size="small"
                    action={cancel.bind(null, cluster, operation.id)}
                    unavailable={whyNotCancel(operation)}
                  >
                    Cancel
                  </ActionButton>
                ) : (
                  <ActionButton
                    size="small"
                    tone="primary"
                    action={runStep.bind(null, index)}
                    unavailable={waits}
                  >
                    {step.kind === 'start' ? 'Start' : 'Migrate'}
                  </ActionButton>
                )}
              </td>
            </tr>
          );
        })}
      </tbody>
    </TableFrame>
  );
}
