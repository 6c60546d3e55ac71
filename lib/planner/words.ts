import { describeExpected } from '@/lib/model/room-hold';
import { count, formatMiB, formatNumber, listNames } from '@/lib/model/words';
import { COLD_CAUSES, type ColdCause } from '@/lib/scheduler/cold';
import { antiAffinity } from '@/lib/scheduler/filters/server-groups';
import { describeShortage, ruleLabel, weigherLabel } from '@/lib/scheduler/policy';
import type {
  BalanceGoal,
  Blocker,
  Goal,
  Plan,
  Refusal,
  RoomShortfall,
  Step,
  StepReason,
} from './plan';

export function describeReason(reason: StepReason, nameOf: (vmId: string) => string): string {
  switch (reason.kind) {
    case 'requested':
      return 'Starts as requested.';
    case 'host-down':
      return 'Its host is down.';
    case 'makes-room':
      return `Makes room for ${nameOf(reason.forVmId)}.`;
    case 'empties-host':
      return `Helps to empty ${reason.host}.`;
    case 'opens-slot':
      return `Opens room for ${reason.flavor} on ${reason.host}.`;
    case 'repairs':
      return `Ends a breach of the rule "${ruleLabel(reason.rule)}".`;
    case 'evens-out':
      return 'Leaves a fuller host for an emptier one.';
  }
}

/** Null for a step that gives up no preference. */
export function describeTrades({ trades = [] }: Pick<Step, 'trades'>): string | null {
  if (trades.length === 0) return null;
  return `Goes against ${listNames(trades.map((id) => weigherLabel(id).toLowerCase()))}.`;
}

function needsConsent(cause: ColdCause): string {
  return `It ${COLD_CAUSES[cause]}, and moves only with consent to cold migration.`;
}

const BLOCKER_WORDS: Record<Blocker['why'], string> = {
  'do-not-move': 'It is marked as not to be moved.',
  'left-alone': 'This plan was told to leave it alone.',
  stopped: 'It is stopped but holds its room, and moves only with consent to cold migration.',
  passthrough: needsConsent('passthrough'),
  vtpm: needsConsent('vtpm'),
  'encrypted-memory': needsConsent('encrypted-memory'),
  'persistent-memory': needsConsent('persistent-memory'),
  'refused-live': needsConsent('refused-live'),
  'not-live': needsConsent('not-live'),
  accelerator: 'It has an accelerator, with which Nova moves a VM neither live nor cold.',
  busy: 'It is being started, migrated or resized.',
  unconfirmed: 'Confirm or revert its resize first.',
  'cloud-state': 'The cloud reports a state in which it must be left alone.',
  'host-off': 'Its host is down or has no power.',
  'size-unknown': 'Its size is unknown, so no host can be promised to have room for it.',
  'keeps-together':
    'Its affinity group moves only as a whole, and no host was found for all of it.',
  'no-destination': 'No other host can take it.',
  'refused-state': 'Nova evacuates only a VM that is active, stopped or in error.',
  'tpm-secret': 'It has a virtual TPM, with which Nova evacuates no VM.',
  'local-disk': 'It may have a local disk, which would be lost. That needs consent for this VM.',
  'no-room-left': 'No room was found for it beside the VMs that come first.',
};

export function describeBlocker({ why, refusal }: Pick<Blocker, 'why' | 'refusal'>): string {
  return refusal ? describeRefusal(refusal) : BLOCKER_WORDS[why];
}

function describeRefusal({ host, shortage, refused, asked }: Refusal): string {
  if (shortage.rule === antiAffinity.id) {
    const hosts = refused === asked ? 'every other host' : 'every other host that suits it';
    return `The anti-affinity group ${shortage.resource} has a member on ${hosts}.`;
  }
  const remaining = refused === 1 ? 'the last host' : `the last ${count(refused, 'host')}`;
  const hosts = refused === asked ? 'every other host' : `${remaining} that other rules allow`;
  return `The rule "${ruleLabel(shortage.rule)}" refuses it on ${hosts}. On ${host}: ${describeShortage(shortage)}`;
}

/** Why consolidating frees nothing, or why the goal is impossible. Null if the plan has no figures for it. */
export function describeShortfall({ shortfall }: Pick<Plan, 'shortfall'>): string | null {
  if (!shortfall) return null;
  switch (shortfall.kind) {
    case 'room':
      return describeRoom(shortfall);
    case 'fixed-vms':
      return shortfall.hosts === 1
        ? 'The only host in use has a VM that cannot move.'
        : `Each of the ${count(shortfall.hosts, 'host')} in use has a VM that cannot move.`;
    case 'moves':
      return `Freeing a host takes at least ${count(shortfall.vms, 'move')}, for the VMs of ${shortfall.host}, and the limit is ${formatNumber(shortfall.maxMigrations)}.`;
    case 'fit':
      return `The other hosts together have the CPUs and memory for the ${count(shortfall.vms, 'VM')} of ${shortfall.host}, but no plan of up to ${count(shortfall.maxMigrations, 'move')} fits everything in under the rules.`;
    case 'failure-reserve':
      return `With one more host off, no way was found to restart the VMs of ${shortfall.host} should it fail.`;
    case 'failure-room':
      return 'With one more host off, the others could not absorb the failure of one of them.';
    case 'last-slot':
      return `With one more host off, no slot would be left for ${shortfall.flavor}.`;
  }
}

function describeRoom({ resource, allocated, wanted, capacity, without }: RoomShortfall): string {
  const isSize = resource === 'memoryMiB' || resource === 'diskGiB';
  const figure = (amount: number) =>
    isSize ? formatMiB(resource === 'diskGiB' ? amount * 1024 : amount) : formatNumber(amount);
  const verb = (amount: number) => (isSize || amount === 1 ? 'is' : 'are');
  const subject = {
    dedicatedCpus: count(allocated, 'dedicated CPU'),
    sharedVcpus: count(allocated, 'vCPU'),
    memoryMiB: `${figure(allocated)} of memory`,
    diskGiB: `${figure(allocated)} of disk`,
  }[resource];
  const more = wanted > 0 ? `, ${figure(wanted)} more ${verb(wanted)} needed` : '';
  const hosts = without.length > 0 ? 'the other hosts' : 'the hosts';
  return `${subject} ${verb(allocated)} allocated in all${more}, and ${hosts} can hold ${figure(capacity)}.`;
}

export function describeVerdict(goal: Goal, plan: Plan): string {
  const { verdict, bound, unknownHosts = [] } = plan;
  const isSure =
    unknownHosts.length === 0 || verdict === 'impossible' || hasNoMoveToSpare(goal, plan);
  if (isSure) return describeSearch(goal, plan);
  const hosts = listNames(unknownHosts, 3);
  if (goal.kind !== 'balance' && verdict === 'none-found' && bound === null) {
    return `Cannot tell whether a plan can ${aimOf(goal)}: too little is known to place VMs on ${hosts}.`;
  }
  return `${describeSearch(goal, plan)} A better plan may use ${hosts}, where too little is known to place some VMs.`;
}

/** No knowledge improves on no move at all, or on one move for each VM of a drain. */
function hasNoMoveToSpare(goal: Goal, { verdict, value, steps }: Plan): boolean {
  if ('maxMigrations' in goal || verdict !== 'optimal') return false;
  return value === 0 || steps.every(({ reason }) => reason.kind === 'empties-host');
}

function describeSearch(goal: Goal, plan: Plan): string {
  if (goal.kind === 'balance') return describeBalance(plan);
  // The notice that names the VMs which stay has their reasons.
  if (goal.kind === 'evacuate' && plan.blockers.length > 0) return '';
  if (plan.verdict === 'impossible') {
    const alone = plan.blockers.filter(({ why }) => why === 'left-alone').length;
    const proviso = alone > 0 ? ` while ${count(alone, 'VM is', 'VMs are')} left alone` : '';
    return `It is proven that no plan can ${aimOf(goal)}${proviso}.`;
  }
  if (plan.verdict === 'none-found') {
    if (plan.bound === null && plan.blockers.some(({ why }) => why === 'size-unknown'))
      return `Cannot tell whether a plan can ${aimOf(goal)}: a VM of unknown size is in the way.`;
    if (plan.blockers.some(({ why }) => why === 'unconfirmed'))
      return `No plan to ${aimOf(goal)} was found. One may exist once each resize is confirmed or reverted.`;
    if (plan.blockers.some(({ why }) => why === 'keeps-together'))
      return `No plan to ${aimOf(goal)} was found. One may exist that moves an affinity group as a whole.`;
    return plan.blockers.some(({ why }) => why === 'busy')
      ? `No plan to ${aimOf(goal)} was found. One may exist once the VMs in flight have arrived.`
      : `Time ran out before a plan to ${aimOf(goal)} was found, though one may exist.`;
  }
  if (goal.kind === 'defragment') return describeCount(plan, 'slot', goal.maxMigrations);
  if (goal.kind === 'consolidate') return describeCount(plan, 'empty host', goal.maxMigrations);
  if (plan.value === 0) return `No ${goal.kind === 'evacuate' ? 'other ' : ''}VM needs to move.`;
  if (plan.verdict === 'optimal') return 'No plan can do it in fewer moves.';
  if (plan.bound === null) return 'A plan with fewer moves may exist.';
  return `A shorter plan may exist, but none has fewer than ${count(plan.bound, 'move')}.`;
}

function aimOf(goal: Exclude<Goal, BalanceGoal>): string {
  switch (goal.kind) {
    case 'make-room':
      return `make room for ${goal.vmIds.length === 1 ? 'this VM' : 'all of these VMs'}`;
    case 'hold-room':
      // Room may be held for such a VM already.
      return `make room for ${describeExpected(goal.expected, 'one more')}`;
    case 'drain':
      return `empty ${goal.hosts.length === 1 ? 'this host' : 'all of these hosts'}`;
    case 'evacuate':
      return 'evacuate every VM';
    case 'defragment':
      return `open a slot for ${goal.flavor}`;
    case 'consolidate':
      return 'keep the reserve';
  }
}

function describeBalance({ steps, value, bound, valueBefore = value }: Plan): string {
  if (steps.length === 0) return 'No move worth making was found.';
  const change = `The spread between hosts goes from ${formatNumber(valueBefore)} to ${count(value, 'point')}`;
  if (value === 0) return `${change}.`;
  if (value === bound) return `${change}, the least within the move limit.`;
  if (!bound) return `${change}, and a more even plan may exist.`;
  return `${change}. No plan within the move limit goes below ${formatNumber(bound)}.`;
}

function describeCount(plan: Plan, unit: string, maxMigrations: number): string {
  const within = `within ${count(maxMigrations, 'move')}`;
  if (plan.verdict === 'optimal') {
    return plan.steps.length === 0
      ? `Nothing is worth doing: no plan gains any ${unit} ${within}.`
      : `No plan gives more ${unit}s ${within}.`;
  }
  if (plan.bound === null) return `A plan that gives more ${unit}s may exist.`;
  const ceiling = `No plan ${within} gives more than ${count(plan.bound, unit)}.`;
  return plan.steps.length === 0 ? `No move that helps was found. ${ceiling}` : ceiling;
}
