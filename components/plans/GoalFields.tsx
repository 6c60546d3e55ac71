import type { ClusterView } from '@/lib/model/cluster-view';
import type { Vm } from '@/lib/model/vm';
import type { Goal } from '@/lib/planner/plan';
import { flavorChoices } from '../inventory/flavor-choices';
import { Checkbox, FieldRow, NumberField, SelectField, TextField } from '../ui/fields';

/** The others begin on the page of the request or the host that they are for. */
export type FormGoal = Exclude<Goal['kind'], 'hold-room' | 'evacuate'>;

export const GOALS: Record<FormGoal, { label: string; asks: string }> = {
  defragment: {
    label: 'Defragment',
    asks: 'The most new slots for a flavor, within a number of moves.',
  },
  consolidate: {
    label: 'Consolidate',
    asks: 'The most hosts emptied and powered off, within a number of moves.',
  },
  drain: { label: 'Drain', asks: 'The fewest moves that empty hosts for maintenance.' },
  balance: {
    label: 'Balance',
    asks: 'Broken affinity repaired and the hosts evened out, within a number of moves.',
  },
  'make-room': { label: 'Make room', asks: 'The fewest moves so that stopped VMs can start.' },
};

const MEASURES = [
  { value: '', label: 'What the policy evens out' },
  { value: 'allocation', label: 'Allocated CPUs and memory' },
  { value: 'cpu-load', label: 'Measured CPU load' },
  { value: 'demand', label: 'Predicted CPU demand of each VM' },
  { value: 'vm-count', label: 'The number of VMs' },
];

const MOST_VMS_OFFERED = 200;

interface Props {
  kind: Goal['kind'];
  view: ClusterView;
  /** The VMs that are on no host. */
  unplaced: Vm[];
  /** From the page's address. */
  given: { hosts?: string; flavor?: string };
}

export function GoalFields({ kind, view, unplaced, given }: Props) {
  const { planning } = view.settings;
  if (kind === 'make-room') return <UnplacedVms vms={unplaced} />;
  if (kind === 'drain') {
    return (
      <TextField
        name="goal.hosts"
        label="Hosts"
        required
        defaultValue={given.hosts}
        hint="Such as cmp-04, cmp-[01-08] or @aggregate."
      />
    );
  }
  return (
    <FieldRow>
      {kind === 'defragment' && (
        <SelectField
          name="goal.flavor"
          label="Flavor"
          options={flavorChoices(view)}
          defaultValue={given.flavor}
        />
      )}
      {kind === 'consolidate' && <ReserveFields name="goal.reserve" view={view} />}
      {kind === 'balance' && (
        <SelectField
          name="goal.measure"
          label="Even out"
          options={MEASURES}
          hint="For load and demand, a VM without samples counts as average, and a host without any takes no part."
        />
      )}
      <NumberField
        name="goal.maxMigrations"
        label="Most moves"
        required
        min={0}
        step={1}
        defaultValue={planning.maxMigrations}
      />
    </FieldRow>
  );
}

export function ReserveFields({ name, view }: { name: string; view: ClusterView }) {
  const { reserve } = view.settings.planning;
  return (
    <>
      <SelectField
        name={`${name}.flavor`}
        label="Keep room for"
        options={[{ value: '', label: 'No particular flavor' }, ...flavorChoices(view)]}
        defaultValue={reserve?.flavor}
      />
      <NumberField
        name={`${name}.count`}
        label="How many"
        min={1}
        step={1}
        defaultValue={reserve?.count ?? 1}
      />
    </>
  );
}

function UnplacedVms({ vms }: { vms: Vm[] }) {
  if (vms.length === 0)
    return <p className="text-muted">Every VM has its room. For a new VM, ask "Will it fit?".</p>;
  return (
    <fieldset className="grid gap-2 sm:grid-cols-2">
      <legend className="mb-2 text-xs font-medium">VMs that are on no host</legend>
      {vms.slice(0, MOST_VMS_OFFERED).map(({ id, name, flavor }) => (
        <Checkbox key={id} name="goal.vmIds" value={id} label={name} hint={flavor.name} />
      ))}
      {vms.length > MOST_VMS_OFFERED && (
        <p className="text-xs text-muted">For any other, press Optimize start on its own page.</p>
      )}
    </fieldset>
  );
}
