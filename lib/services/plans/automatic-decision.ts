import { formatDeadline, HOUR_MS } from '@/lib/model/dates';
import { isInWindow, nextInWindow } from '@/lib/model/window';
import { count, formatNumber, listNames } from '@/lib/model/words';
import { gainOf } from '@/lib/planner/review/answer';
import { IN_PROGRESS } from '@/lib/planner/run/run-state';
import type { Transaction } from '@/lib/platform/database/client';
import { AUTOMATIC_MODE } from '../access';
import { findActiveRun } from '../maintenance/stored';
import { whyNoActions } from '../operations/driver-of';
import type { LoadedCluster } from '../store/read-cluster';
import { findAutomaticLack } from './automatic-approval';
import { findHindrance } from './hindrance';
import { type CoolDowns, coolDownsOf } from './recent';
import { isOvertaken, planById } from './recommend';
import { isSolved, type SolvedPlan } from './stored';

/* The job acts on this decision and the page shows it, so the two cannot disagree. */

/** Why automatic mode begins no plan now. */
export interface AutomaticWait {
  why: string;
  /** It begins none before this time, unless a person steps in. */
  until?: Date;
  /** The plan that it speaks of. */
  planId?: string;
  /** It rests after a run that stopped, and a person may end that. */
  canResume?: boolean;
  /** It lacks an approval. This is the request that waits, or null if nobody has asked. */
  approvalId?: string | null;
}

type Decision = { plan: SolvedPlan; wait?: never } | { plan?: never; wait: AutomaticWait };

const REST_AFTER_STOP_MS = HOUR_MS;
const BEHIND = { why: 'The recommendation is being brought up to date.' };

/** Null while automatic mode is off. */
export async function decideAutomatically(
  tx: Transaction,
  cluster: LoadedCluster,
): Promise<Decision | null> {
  if (!cluster.state.settings.planning.automatic.enabled) return null;
  const wait = (await whyNotAtAll(tx, cluster)) ?? (await whyNotNow(tx, cluster));
  if (wait) return { wait };

  const last = await tx.recommendation.findUnique({ where: { clusterId: cluster.row.id } });
  if (!last || (await isOvertaken(tx, cluster, last))) return { wait: BEHIND };
  // A step can be possible still, and yet repeat what someone else's migration has achieved.
  const movedSince = {
    clusterId: last.clusterId,
    revision: { gt: last.revision },
    movedAt: { gte: last.readAt },
  };
  if ((await tx.vm.count({ where: movedSince })) > 0) return { wait: BEHIND };
  if (last.error) return { wait: { why: 'The last search failed.' } };
  const cooling = await coolDownsOf(tx, cluster);
  const plan = await planById(tx, last.goalPlanId);
  if (!plan || !isSolved(plan)) return { wait: withCoolDowns('Nothing is recommended.', cooling) };
  const objection = await whyNotThis(tx, cluster, plan, cooling);
  return objection ? { wait: objection } : { plan };
}

/** What lasts until a person changes it, or until a plan ends. */
async function whyNotAtAll(tx: Transaction, cluster: LoadedCluster): Promise<AutomaticWait | null> {
  const clusterId = cluster.row.id;
  if (cluster.state.policy.goal === 'none') return { why: 'The policy has no goal.' };
  const readOnly = whyNoActions(cluster);
  if (readOnly) return { why: readOnly };
  const unapproved = await findAutomaticLack(tx, cluster);
  if (unapproved) return unapproved;

  const maintenance = await findActiveRun(tx, clusterId);
  if (maintenance)
    return { why: `The maintenance run "${maintenance.terms.reason}" has to end first.` };
  const select = { id: true, title: true, run: true };
  // Whatever a person has begun, or paused, comes first.
  const begun = await tx.plan.findFirst({ where: { clusterId, run: { in: IN_PROGRESS } }, select });
  if (begun) {
    const why =
      begun.run === 'running'
        ? `"${begun.title}" is running, and has to end first.`
        : `"${begun.title}" has begun, and waits for someone to finish or cancel it.`;
    return { why, planId: begun.id };
  }
  const where = { clusterId, run: 'new', listed: true, frozen: true } as const;
  const frozen = await tx.plan.findFirst({ where, select });
  if (!frozen) return null;
  const why = `"${frozen.title}" is held for review, until someone runs, unfreezes or discards it.`;
  return { why, planId: frozen.id };
}

async function whyNotNow(tx: Transaction, cluster: LoadedCluster): Promise<AutomaticWait | null> {
  const rest = await findRest(tx, cluster);
  if (rest) return { why: rest.why, until: rest.until, planId: rest.planId, canResume: true };
  const { automatic } = cluster.state.settings.planning;
  const now = new Date();
  if (isInWindow(automatic, now)) return null;
  return { why: 'Its window is closed.', until: nextInWindow(automatic, now) };
}

/** A run that failed, or that was cancelled, must not be followed at once by its like. */
export async function findRest(
  tx: Transaction,
  { row, state }: LoadedCluster,
): Promise<{ why: string; until: Date; planId: string; hasFailed: boolean } | null> {
  const clusterId = row.id;
  const stopped = await tx.plan.findFirst({
    where: {
      clusterId,
      runBy: AUTOMATIC_MODE.email,
      run: { in: ['failed', 'cancelled'] },
      changedAt: { gt: new Date(Date.now() - REST_AFTER_STOP_MS) },
    },
    orderBy: { changedAt: 'desc' },
    select: { id: true, title: true, run: true, runNote: true, changedAt: true },
  });
  if (!stopped) return null;
  if (await tx.recommendation.count({ where: { clusterId, resumedAfter: stopped.id } }))
    return null;
  const hasFailed = stopped.run === 'failed';
  const how = `Its run of "${stopped.title}" ${hasFailed ? 'failed' : 'was cancelled'}.`;
  const rested = new Date(stopped.changedAt.getTime() + REST_AFTER_STOP_MS);
  return {
    why: stopped.runNote ? `${how} ${stopped.runNote}` : how,
    until: nextInWindow(state.settings.planning.automatic, rested),
    planId: stopped.id,
    hasFailed,
  };
}

async function whyNotThis(
  tx: Transaction,
  cluster: LoadedCluster,
  plan: SolvedPlan,
  cooling: CoolDowns,
): Promise<AutomaticWait | null> {
  const { request, result, review } = plan;
  const { minGain } = cluster.state.settings.planning.automatic;
  if (plan.run !== 'new') return BEHIND;
  // Spreads have one decimal, and their difference may fall a hair short of it.
  const gain = Math.round(10 * gainOf(request.goal, result)) / 10;
  if (gain === 0) return withCoolDowns('No plan that gains anything was found.', cooling);
  if (gain < minGain) {
    const why = `The plan gains ${formatNumber(gain)}, and the least gain is ${formatNumber(minGain)}.`;
    return withCoolDowns(why, cooling);
  }

  const vmIds = result.steps.map(({ vmId }) => vmId);
  const isTooLate =
    vmIds.some((id) => cooling.vms.has(id)) ||
    result.emptyHosts?.some((name) => cooling.hosts.has(name)) ||
    (await tx.vmHold.count({ where: { clusterId: plan.clusterId, vmId: { in: vmIds } } })) > 0;
  if (isTooLate) return BEHIND;

  // Or the next recommendation would be to undo this one.
  const usedUp = review.slots.filter(({ after }) => after === 0).map(({ flavor }) => flavor);
  if (request.goal.kind === 'defragment' && usedUp.length > 0)
    return {
      why: `The plan would leave no slot for ${listNames(usedUp, 3)}, so a person has to decide.`,
    };
  const hindrance = await findHindrance(tx, cluster, plan);
  if (!hindrance) return null;
  return hindrance.obstacle ? BEHIND : { why: hindrance.why };
}

/** A cool-down sets no time for the mode as a whole, since other VMs and hosts are not bound by it. */
function withCoolDowns(why: string, { vms, hosts }: CoolDowns): AutomaticWait {
  const firstEnd = (ends: Map<string, Date>) =>
    formatDeadline(new Date(Math.min(...Array.from(ends.values(), Number))));
  const sentences = [
    why,
    hosts.size > 0 &&
      `${listNames([...hosts.keys()], 3)} came into service lately, and ${hosts.size === 1 ? 'stays' : 'stay'} on until at least ${firstEnd(hosts)}.`,
    vms.size > 0 &&
      `${count(vms.size, 'VM has', 'VMs have')} moved lately, and will stay put until at least ${firstEnd(vms)}.`,
  ];
  return { why: sentences.filter(Boolean).join(' ') };
}
