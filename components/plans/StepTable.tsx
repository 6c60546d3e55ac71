import type { ReactNode } from 'react';
import type { OperationView } from '@/lib/model/operation';
import type { Placement } from '@/lib/model/vm';
import { formatMiB } from '@/lib/model/words';
import type { Step } from '@/lib/planner/plan';
import type { Review } from '@/lib/planner/review/review';
import type { Obstacle } from '@/lib/planner/run/recheck';
import { nameSteps, type StepStatus } from '@/lib/planner/run/steps';
import { describeReason, describeTrades } from '@/lib/planner/words';
import { describeUnchecked } from '@/lib/scheduler/unmodelled';
import { tagAt } from '../core-map/cpu-look';
import { LiveStatus } from '../operations/LiveStatus';
import { clusterPaths } from '../paths';
import { TextLink } from '../ui/Button';
import { Badge, TableFrame, TableHead } from '../ui/layout';
import { taggedVms } from './tags';

interface Props {
  label: string;
  cluster: string;
  steps: Step[];
  shown: { first: number; most: number };
  vms: Review['vms'];
  statuses: StepStatus[];
  operations: (OperationView | null)[];
  obstacles: Obstacle[];
  /** Something keeps every step from being sent. */
  isHeldUp: boolean;
  actionsFor(step: Step, index: number): ReactNode;
}

export function StepTable(props: Props) {
  const { label, cluster, steps, shown, vms, operations, obstacles, actionsFor } = props;
  const paths = clusterPaths(cluster);
  const tagged = taggedVms(steps);
  const nameOf = (id: string) => vms[id]?.name ?? id;
  const { first, most } = shown;
  const place = ({ host, cells }: Placement) => (
    <span className="whitespace-nowrap">
      <TextLink href={paths.host(host)}>{host}</TextLink>
      {cells.length > 0 && (
        <span className="block text-xs text-muted">
          node {cells.map(({ cell }) => cell).join('+')}
        </span>
      )}
    </span>
  );

  function statusOf(step: Step, index: number): ReactNode {
    const operation = operations[index];
    if (operation) return <LiveStatus operation={operation} />;
    const obstacle = obstacles.find((each) => each.index === index);
    if (obstacle) return <LeftOut obstacle={obstacle} />;
    return <span className="text-xs text-muted">{describeWait(step, index)}</span>;
  }

  function describeWait({ waitsFor }: Step, index: number): string {
    const { statuses, isHeldUp } = props;
    if (statuses[index] === 'stopped') return 'Not sent';
    if (isHeldUp) return 'Held up';
    if (statuses[index] === 'ready') return 'Ready';
    return `Waits for ${nameSteps(waitsFor.filter((earlier) => statuses[earlier] !== 'done'))}`;
  }

  return (
    <TableFrame label={label} stacks>
      <TableHead headers={['Step', 'VM', 'From', 'To', 'Why', 'Status', 'Action']} />
      <tbody>
        {steps.slice(first, first + most).map((step, offset) => {
          const index = first + offset;
          const vm = vms[step.vmId];
          return (
            <tr key={index}>
              <td data-label="Step" className="text-muted">
                {index + 1}
              </td>
              <td data-label="VM" className="whitespace-nowrap">
                <span className="mr-2 font-mono font-semibold">
                  {tagAt(tagged.indexOf(step.vmId))}
                </span>
                <TextLink href={paths.vm(step.vmId)}>{nameOf(step.vmId)}</TextLink>
                {vm && (
                  <span className="block text-xs text-muted">
                    {vm.vcpus} vCPU, {formatMiB(vm.memoryMiB)}
                  </span>
                )}
              </td>
              <td data-label="From">
                {step.from ? place(step.from) : <span className="text-muted">no host</span>}
              </td>
              <td data-label="To">{place(step.to)}</td>
              <td data-label="Why" className="min-w-40">
                {step.cold && <Badge tone="warn">Cold</Badge>} {describeReason(step.reason, nameOf)}{' '}
                {describeTrades(step)}{' '}
                {step.unchecked && (
                  <span title={describeUnchecked(step.unchecked)}>
                    <Badge>Unchecked</Badge>
                  </span>
                )}
              </td>
              <td data-label="Status" className="w-40">
                {statusOf(step, index)}
              </td>
              <td className="max-sm:col-span-full">
                <div className="flex gap-1.5 sm:max-md:flex-col">{actionsFor(step, index)}</div>
              </td>
            </tr>
          );
        })}
      </tbody>
    </TableFrame>
  );
}

function LeftOut({ obstacle: { kind, why } }: { obstacle: Obstacle }) {
  return (
    <span>
      {kind === 'impossible' ? (
        <Badge tone="bad">No longer possible</Badge>
      ) : (
        <Badge>Not needed</Badge>
      )}{' '}
      <span className="text-xs text-muted">{why}</span>
    </span>
  );
}
