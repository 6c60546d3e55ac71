import type { Vm } from '@/lib/model/vm';
import { alikeLookup } from '@/lib/scheduler/alike';
import {
  asEvacuated,
  mayLoseDisk,
  vmsToEvacuate,
  whyNotEvacuate,
} from '@/lib/scheduler/evacuation';
import type { ClusterState } from '@/lib/scheduler/state/cluster-state';
import { refusalOf } from './blockers';
import { OPEN_QUESTIONS } from './mobility';
import type { Blocker, EvacuateGoal, Goal, Plan, PlanOptions, Step } from './plan';

type Solve = (state: ClusterState, goal: Goal, options: PlanOptions) => Promise<Plan>;

/** Of the time that is left, for one search. Where all the VMs fit, the first is the only one. */
const TIME_SHARE = 0.5;
const LEAST_SEARCH_MS = 200;

const NO_STEPS: Plan = {
  verdict: 'optimal',
  steps: [],
  value: 0,
  bound: 0,
  blockers: [],
  unavailableHosts: [],
};

/** Makes room for the VMs of a host that is down, all together, as for VMs that are to start. */
export async function planEvacuation(
  state: ClusterState,
  goal: EvacuateGoal,
  options: PlanOptions,
  solve: Solve,
): Promise<Plan> {
  const { host } = goal;
  const vms = vmsToEvacuate(state.host(host));
  const barred = vms.flatMap((vm): Blocker[] => {
    const why = whyBarred(vm, goal, options);
    return why ? [{ vmId: vm.id, host, why }] : [];
  });
  const wanted = vms.filter((vm) => !whyBarred(vm, goal, options)).map(asEvacuated);
  const lifted = state.copy();
  for (const vm of wanted) lifted.put(vm);

  const { whole, best } = await placeByRank(lifted, wanted, options, solve);
  const placed = new Set(best.steps.map(({ vmId }) => vmId));
  const others = lifted.hosts.filter(({ name }) => name !== host);
  const homeless = wanted
    .filter(({ id }) => !placed.has(id))
    .map((vm): Blocker => {
      const refusal = refusalOf(lifted, vm, others);
      return {
        vmId: vm.id,
        host,
        ...(refusal ? { why: 'no-destination', refusal } : { why: 'no-room-left' }),
      };
    });
  const blockers = [...barred, ...homeless];
  return {
    ...best,
    verdict: barred.some(({ why }) => !OPEN_QUESTIONS.includes(why))
      ? 'impossible'
      : verdictOf(whole, barred),
    bound: homeless.length === 0 ? best.bound : null,
    steps: best.steps.map((step) => asEvacuation(state, step)),
    blockers,
    unavailableHosts:
      homeless.length > 0 ? whole.unavailableHosts.filter((name) => name !== host) : [],
    leftVmIds: blockers.map(({ vmId }) => vmId),
    ...(whole.unknownHosts && { unknownHosts: whole.unknownHosts }),
  };
}

function whyBarred(
  vm: Vm,
  { rebuild }: EvacuateGoal,
  { leaveAlone }: PlanOptions,
): Blocker['why'] | null {
  const bar = whyNotEvacuate(vm);
  if (bar) return bar;
  if (leaveAlone?.includes(vm.id)) return 'left-alone';
  return mayLoseDisk(vm) && !rebuild.includes(vm.id) ? 'local-disk' : null;
}

function verdictOf({ verdict }: Plan, barred: Blocker[]): Plan['verdict'] {
  return barred.length > 0 && verdict !== 'impossible' ? 'none-found' : verdict;
}

/**
 * Tries all the VMs, and where they do not fit, each half in turn beside those that did. So no VM
 * is left out for the sake of one that ranks below it. `whole` is the answer for all of them.
 */
async function placeByRank(
  state: ClusterState,
  vms: Vm[],
  options: PlanOptions,
  solve: Solve,
): Promise<{ whole: Plan; best: Plan }> {
  const deadline = options.now() + options.timeLimitMs;
  const keyOf = alikeLookup(state);
  const refusedKinds = new Set<unknown>();
  const chosen: Vm[] = [];
  let whole: Plan | undefined;
  let best = NO_STEPS;

  async function place(asked: Vm[]): Promise<void> {
    const batch = asked.filter((vm) => !refusedKinds.has(keyOf(vm)));
    const [first] = batch;
    if (!first) return;
    const vmIds = [...chosen, ...batch].map(({ id }) => id);
    const timeLimitMs = Math.max(LEAST_SEARCH_MS, TIME_SHARE * (deadline - options.now()));
    const plan = await solve(
      state,
      { kind: 'make-room', vmIds },
      { ...options, timeLimitMs, resumeFrom: undefined },
    );
    whole ??= plan;
    if (plan.steps.length > 0) {
      chosen.push(...batch);
      best = plan;
    } else if (batch.length > 1) {
      const half = Math.ceil(batch.length / 2);
      await place(batch.slice(0, half));
      await place(batch.slice(half));
    } else if (first.group === null) {
      refusedKinds.add(keyOf(first));
    }
  }

  await place(vms);
  return { whole: whole ?? best, best };
}

function asEvacuation(state: ClusterState, step: Step): Step {
  if (step.kind !== 'start') return step;
  return {
    ...step,
    kind: 'evacuate',
    from: state.vm(step.vmId).placement,
    reason: { kind: 'host-down' },
  };
}
