import { load } from '@/app/_server/doors';
import { clusterPage, type PageProps } from '@/app/_server/pages';
import { param, withQuery } from '@/components/paths';
import { type FormGoal, GOALS, GoalFields } from '@/components/plans/GoalFields';
import { ActionForm, Submit } from '@/components/ui/ActionForm';
import { Checkbox, FieldGroup, FieldRow, NumberField, SelectField } from '@/components/ui/fields';
import { PageHeader } from '@/components/ui/layout';
import { Tabs } from '@/components/ui/Tabs';
import { worstHitFlavor } from '@/lib/capacity/score';
import { traitsOf } from '@/lib/model/host';
import { platformOf } from '@/lib/model/platforms';
import { LONGEST_SEARCH_SECONDS } from '@/lib/planner/review/request';
import { viewCapacity } from '@/lib/services/queries/capacity';
import { listVms } from '@/lib/services/queries/vms';
import { createPlanAction } from './actions';

export const metadata = { title: 'New plan' };

const KINDS = Object.keys(GOALS) as FormGoal[];

export default async function NewPlanPage(props: PageProps<'cluster'>) {
  const { cluster, view, paths, query } = await clusterPage(props);
  const kind = KINDS.find((each) => each === param(query, 'goal')) ?? 'defragment';
  async function worstHit(): Promise<string | undefined> {
    const { flavors } = await load((actor) => viewCapacity(actor, cluster));
    const rooms = flavors.flatMap((room) => {
      const flavor = view.flavors.find(({ name }) => name === room.name);
      return flavor ? { ...room, flavor } : [];
    });
    return worstHitFlavor(rooms)?.name;
  }
  const chosen = param(query, 'flavor') ?? view.settings.planning.flavor;
  const given = {
    hosts: param(query, 'hosts'),
    flavor: kind === 'defragment' ? (chosen ?? (await worstHit())) : undefined,
  };
  const traits = [...new Set(view.hosts.flatMap(traitsOf))].sort();
  const { vms } =
    kind === 'make-room' ? await load((actor) => listVms(actor, cluster)) : { vms: [] };
  const unplaced = vms.filter(({ host }) => host === null).map(({ vm }) => vm);
  const any = { value: '', label: 'Any' };
  return (
    <>
      <PageHeader
        title="New plan"
        answer={`${GOALS[kind].asks} Nothing changes until you run the plan.`}
      />
      <Tabs
        label="Goal"
        tabs={KINDS.map((goal) => ({
          label: GOALS[goal].label,
          href: withQuery(paths.newPlan, { goal }),
          current: goal === kind,
        }))}
      />
      <ActionForm
        key={kind}
        action={createPlanAction.bind(null, cluster, kind)}
        className="max-w-2xl"
        footer={<Submit>Make plan</Submit>}
      >
        <GoalFields kind={kind} view={view} unplaced={unplaced} given={given} />
        <FieldGroup title="Only hosts with">
          <FieldRow>
            <SelectField
              name="scope.aggregate"
              label="Aggregate"
              options={[any, ...view.aggregates.map(({ name }) => name)]}
            />
            <SelectField name="scope.trait" label="Trait" options={[any, ...traits]} />
          </FieldRow>
        </FieldGroup>
        <FieldGroup title="How">
          {kind === 'consolidate' && (
            <Checkbox
              name="goal.failureReserve"
              defaultChecked
              label="Keep room for a host failure"
              hint="The hosts that stay on can absorb the failure of any one of them, and each flavor that has a slot keeps one."
            />
          )}
          <Checkbox
            name="allowCold"
            label="Allow cold migration"
            hint="Stopped VMs may move, and so may VMs with passthrough devices, which are shut down for it."
          />
          {!view.cloud?.choosesCells && (
            <Checkbox
              name="cloudChoosesCells"
              defaultChecked={platformOf(view).choosesCells}
              label="Let the cloud choose NUMA nodes"
              hint={`As a real cloud does: the plan picks hosts, and relies only on the node that ${view.settings.cellOrder} order gives.`}
            />
          )}
          <div className="w-40">
            <NumberField
              name="seconds"
              label="Time limit (s)"
              min={0.1}
              max={LONGEST_SEARCH_SECONDS}
              defaultValue={5}
            />
          </div>
        </FieldGroup>
      </ActionForm>
    </>
  );
}
