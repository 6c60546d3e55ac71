import { count, listNames } from '@/lib/model/words';
import type { ClusterState } from '@/lib/scheduler/state/cluster-state';
import type { Plan } from '../plan';
import type { PlanRequest } from '../review/request';
import type { RunState } from './run-state';
import { indexesOf, nameSteps, type StepStatus } from './steps';

interface Run {
  request: PlanRequest;
  result: Plan;
  statuses: StepStatus[];
  run: RunState;
}

/** How a plan has ended, told from the cluster as it is now. Null while it can go on. */
export function outcomeOf(state: ClusterState, plan: Run): { run: RunState; note: string } | null {
  const { statuses } = plan;
  if (statuses.includes('under-way') || statuses.includes('ready')) return null;
  const done = indexesOf(statuses, 'done').length;
  if (done === statuses.length) {
    const steps = done === 0 ? [] : [describeAllDone(done)];
    return { run: 'done', note: [...steps, ...describeHosts(state, plan)].join(' ') };
  }
  const stopped = indexesOf(statuses, 'stopped').length;
  const notSent = stopped === 0 ? '' : `, so ${count(stopped, 'step was', 'steps were')} not sent`;
  const failed = nameSteps(indexesOf(statuses, 'failed'));
  return {
    run: 'failed',
    note: `${done} of ${count(statuses.length, 'step')} done. The cloud did not finish ${failed}${notSent}.`,
  };
}

function describeAllDone(steps: number): string {
  if (steps === 1) return 'The step is done.';
  return steps === 2 ? 'Both steps are done.' : `All ${steps} steps are done.`;
}

function describeHosts(state: ClusterState, { request: { goal }, result }: Run): string[] {
  const names = goal.kind === 'drain' ? goal.hosts : (result.emptyHosts ?? []);
  const hosts = names.flatMap((name) => state.findHost(name) ?? []);
  const kinds = {
    empty: hosts.filter(({ holdings, spec }) => holdings.size === 0 && spec.status !== 'standby'),
    'powered off': hosts.filter(({ spec }) => spec.status === 'standby'),
    'not empty': hosts.filter(({ holdings }) => holdings.size > 0),
  };
  return Object.entries(kinds)
    .filter(([, alike]) => alike.length > 0)
    .map(
      ([kind, alike]) =>
        `${listNames(alike.map(({ name }) => name))} ${alike.length === 1 ? 'is' : 'are'} ${kind}.`,
    );
}
