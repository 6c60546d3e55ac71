import { describeExpected } from '@/lib/model/room-hold';
import { count, formatNumber, listNames } from '@/lib/model/words';
import { clearsHosts, vmsLeftBy } from '../plan';
import { describePlan } from '../review/answer';
import type { Ending, HostFate } from './ending';
import { isBetter, type Measure, vmsToStart } from './measure';
import { describeObstacle, type Obstacle } from './recheck';
import { promiseOf, type Run } from './run';
import type { RunState } from './run-state';
import { indexesOf, nameSteps } from './steps';

/** The state of a run that has nothing more to send. `done` has kept all that the plan promised. */
export function finalStateOf(plan: Run, ending: Ending): RunState {
  if (ending.outcome === 'reached' || hasKeptPromise(plan, ending)) return 'done';
  const isWithdrawn =
    plan.request.goal.kind === 'evacuate' &&
    ending.obstacles.length > 0 &&
    ending.obstacles.every(({ kind }) => kind === 'needless');
  const isCalledOff = isWithdrawn || plan.cancellations.length > 0;
  return isCalledOff && failuresOf(plan).length === 0 ? 'cancelled' : 'failed';
}

/** A drain may have said that VMs would stay, and a goal may have no measure. */
function hasKeptPromise({ request, result, statuses }: Run, { outcome, vms }: Ending): boolean {
  if (statuses.some((status) => status !== 'done')) return false;
  if (outcome === 'unknown') return true;
  const announced = new Set(vmsLeftBy(result));
  return clearsHosts(request.goal) && vms.every(({ id }) => announced.has(id));
}

/** The steps that failed, without those that were cancelled. */
export function failuresOf({
  statuses,
  cancellations,
}: Pick<Run, 'statuses' | 'cancellations'>): number[] {
  const cancelled = new Set(cancellations.map(({ index }) => index));
  return indexesOf(statuses, 'failed').filter((index) => !cancelled.has(index));
}

/** A sentence for the steps that were cancelled, and one for those that failed. */
export function describeSetbacks(plan: Run): string[] {
  const { cancellations, result, review } = plan;
  const sentences: string[] = [];
  if (cancellations.length > 0) {
    const steps = nameSteps(cancellations.map(({ index }) => index));
    const people = new Set(cancellations.map(({ by }) => by ?? 'someone outside Headroom'));
    sentences.push(`Cancelled by ${listNames([...people])}: ${steps}.`);
  }
  const failed = failuresOf(plan);
  if (failed.length > 0) {
    const vmIds = failed.flatMap((index) => result.steps[index]?.vmId ?? []);
    const names = vmIds.map((id) => review.vms[id]?.name ?? id);
    sentences.push(`The cloud did not finish ${nameSteps(failed)}, for ${listNames(names, 4)}.`);
  }
  return sentences;
}

/** How the steps of a run have gone. */
export function describeSteps(plan: Run, obstacles: Obstacle[]): string[] {
  const { statuses } = plan;
  const done = indexesOf(statuses, 'done').length;
  if (done === statuses.length) return done === 0 ? [] : [describeAllDone(done)];
  const unsent = statuses.length - done - indexesOf(statuses, 'failed').length;
  const progress = `${formatNumber(done)} of ${count(statuses.length, 'step')} done`;
  const setbacks = describeSetbacks(plan);
  // After a failure, the steps that depended on it need no explaining.
  const cause = obstacles.find(({ kind }) => kind === 'impossible') ?? obstacles[0];
  return [
    unsent > 0 ? `${progress}, and ${formatNumber(unsent)} not sent.` : `${progress}.`,
    ...(setbacks.length === 0 && cause ? [describeObstacle(cause)] : setbacks),
  ];
}

function describeAllDone(steps: number): string {
  if (steps === 1) return 'The step is done.';
  return steps === 2 ? 'Both steps are done.' : `All ${formatNumber(steps)} steps are done.`;
}

/** A plan's answer: what it promises, until there is a measurement to take its place. */
export function describeNow(plan: Run & { ending: Ending | null; isOutdated?: boolean }): string {
  const { request, result, review, run, ending, isOutdated } = plan;
  if (ending) return describeEnding(plan, ending).join(' ');
  const promise = describePlan(request.goal, result, review);
  return run === 'new' && !isOutdated ? promise : `As planned: ${promise}`;
}

/** What was measured, in the goal's own terms. */
export function describeEnding(plan: Run, ending: Ending): string[] {
  const { goal } = plan.request;
  const { value, whyUnknown } = ending;
  if (value === null) return [`Whether the goal was reached cannot be told. ${whyUnknown}`];
  const { before, after } = promiseOf(plan);
  const planned = isBetter(goal, after, value) ? ` The plan was for ${formatNumber(after)}.` : '';
  const was = `${value === before ? 'as' : `against ${formatNumber(before)}`} before.${planned}`;
  switch (goal.kind) {
    case 'make-room':
      return describeStarts(plan, ending);
    case 'hold-room':
      return [
        `There is ${value > 0 ? 'room' : 'still no room'} for ${describeExpected(goal.expected)}.`,
      ];
    case 'evacuate':
      return describeEvacuated(plan, goal.host, ending);
    case 'drain':
    case 'consolidate':
      return describeHosts(plan, ending);
    case 'defragment':
      return [`${goal.flavor} has ${count(value, 'slot')}, ${was}`];
    case 'balance':
      return [`The spread between hosts is ${count(value, 'point')}, ${was}`];
  }
}

/** "a is …" or "a and b are …". Nothing without a name. */
function sentenceOn(names: string[], singular: string, plural = singular): string[] {
  if (names.length === 0) return [];
  return [`${listNames(names)} ${names.length === 1 ? `is ${singular}` : `are ${plural}`}.`];
}

function describeStarts({ result, review }: Run, { vms }: Ending): string[] {
  const running = vmsToStart(result).filter((id) => !vms.some((vm) => vm.id === id));
  const names = running.map((id) => review.vms[id]?.name ?? id);
  const others = vms.map(({ name }) => name);
  return [...sentenceOn(names, 'running'), ...sentenceOn(others, 'not running')];
}

function describeEvacuated({ result, review }: Run, host: string, { vms }: Ending): string[] {
  const gone = result.steps.filter(
    ({ kind, vmId }) => kind === 'evacuate' && !vms.some(({ id }) => id === vmId),
  );
  const namesOf = (isThere: boolean) =>
    vms.filter((vm) => (vm.host === host) === isThere).map(({ name }) => name);
  return [
    ...sentenceOn(
      gone.map(({ vmId }) => review.vms[vmId]?.name ?? vmId),
      `no longer on ${host}`,
    ),
    ...sentenceOn(namesOf(true), `still on ${host}`),
    ...sentenceOn(namesOf(false), 'in error'),
    ...(gone.length + vms.length === 0 ? [`${host} has no VMs.`] : []),
  ];
}

const FATES: Record<HostFate, [singular: string, plural?: string]> = {
  closed: ['empty'],
  open: ['empty, and still takes VMs', 'empty, and still take VMs'],
  'powered-off': ['powered off'],
  'still-powered': ['disabled, and still powered'],
  'power-unknown': ['disabled, and may still be powered'],
  removed: ['no longer in the cluster'],
  'not-empty': ['not empty'],
};

function describeHosts({ standbyTries }: Run, { hosts, vms, wattsSaved }: Ending): string[] {
  const fates = Object.entries(FATES).flatMap(([fate, words]) => {
    const alike = hosts.filter((host) => host.fate === fate).map(({ name }) => name);
    const saving = fate === 'powered-off' && wattsSaved > 0;
    return [
      ...sentenceOn(alike, ...words),
      ...(saving ? [`That saves ${formatNumber(wattsSaved)} W.`] : []),
    ];
  });
  const left = vms.map(({ name }) => name);
  const errors = new Set(standbyTries.flatMap(({ error }) => error ?? []));
  return [...fates, ...sentenceOn(left, 'still there'), ...errors];
}

/** A warning for a plan that will not end as it promised, or null if it will. */
export function describeForecast(
  plan: Run,
  { value, vmIds, freed }: Measure,
  nameOf: (vmId: string) => string,
): string | null {
  const { request, result } = plan;
  const { goal } = request;
  const { after } = promiseOf(plan);
  const intro = 'As the cluster is now,';
  if (goal.kind === 'drain' || goal.kind === 'evacuate') {
    const announced = new Set(vmsLeftBy(result));
    const others = vmIds.filter((id) => !announced.has(id)).map(nameOf);
    return others.length === 0 ? null : `${intro} the plan leaves ${listNames(others)} behind.`;
  }
  if (value === null || !isBetter(goal, after, value)) return null;
  const instead = `not ${formatNumber(after)}`;
  switch (goal.kind) {
    case 'make-room':
      return `${intro} the plan does not start ${listNames(vmIds.map(nameOf))}.`;
    case 'hold-room':
      return `${intro} the plan does not make the room.`;
    case 'defragment':
      return `${intro} the plan ends with ${count(value, 'slot')} for ${goal.flavor}, ${instead}.`;
    case 'consolidate': {
      const kept = (result.emptyHosts ?? []).filter((name) => !freed?.includes(name));
      return `${intro} the plan frees ${count(value, 'host')}, ${instead}: it does not free ${listNames(kept)}.`;
    }
    case 'balance':
      return `${intro} the plan ends with a spread of ${count(value, 'point')}, ${instead}.`;
  }
}
