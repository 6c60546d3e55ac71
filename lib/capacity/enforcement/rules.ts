import {
  CAP_PREFIX,
  CLASS_PREFIX,
  type CloudChange,
  ENFORCEABLE_RULES,
  ENTITLEMENT_CLASS,
  type EnforceableRule,
  UNLIMITED_TOTAL,
} from '@/lib/model/enforcement';
import type { Flavor } from '@/lib/model/flavor';
import { platformOf } from '@/lib/model/platforms';
import type { Snapshot } from '@/lib/model/snapshot';
import { count } from '@/lib/model/words';
import { activeFilters, ruleLabel } from '@/lib/scheduler/policy';
import { RATIO_KEYS } from '@/lib/scheduler/ratios';
import { ClusterState } from '@/lib/scheduler/state/cluster-state';
import { proposeClasses } from './classes';
import { overcountedHosts, proposeCaps, proposeEntitlement, withoutReserves } from './counted';
import { type Decision, type Proposal, type Subject, TO_ENFORCE } from './proposal';
import { proposeRatios } from './ratios';

interface Enforcer {
  propose(subject: Subject, decision: Decision): Proposal;
  /** How the names of its resource classes or traits begin. */
  prefix?: string;
  /** How the cloud is made to apply it. */
  means: string;
  /** What holds for the VMs that are older than the rule. */
  forOlderVms?: string;
}

export const ENFORCERS: Record<EnforceableRule, Enforcer> = {
  entitlement: {
    propose: proposeEntitlement,
    prefix: ENTITLEMENT_CLASS,
    means:
      'Placement counts the units on each host, and each flavor gets CPU shares in proportion to its units.',
    forOlderVms:
      'They have no floor until they are resized or made anew, since they lack these shares. Their units are reserved on their hosts, but Nova lets them move anywhere.',
  },
  'flavor-cap': {
    propose: proposeCaps,
    prefix: CAP_PREFIX,
    means: "Placement counts each capped flavor's VMs on each host.",
    forOlderVms: 'Their places are reserved on their hosts, but Nova lets them move anywhere.',
  },
  'flavor-class': {
    propose: proposeClasses,
    prefix: CLASS_PREFIX,
    means: "A class's flavors require a trait that only its hosts have, and get its disk limits.",
    forOlderVms: 'Nova lets them move to the hosts of any class, and they get no new disk limits.',
  },
  'aggregate-ratios': {
    propose: proposeRatios,
    means: "Each host's inventory gets the ratios of its aggregates.",
  },
};

export function proposeFor(rule: EnforceableRule, subject: Subject, decision: Decision): Proposal {
  const isOn = activeFilters(subject.state.policy).some(({ id }) => id === rule);
  if (isOn || decision.undo) return ENFORCERS[rule].propose(subject, decision);
  return {
    ...ENFORCERS[rule].propose(subject, { ...decision, undo: true }),
    lack: 'The rule is switched off in the Policy.',
  };
}

/** Whether some flavor is held to the rule, whoever saw to that. */
export function hasTraces(rule: EnforceableRule, flavors: readonly Flavor[]): boolean {
  const { prefix } = ENFORCERS[rule];
  return (
    prefix !== undefined &&
    flavors.some(({ extraSpecs }) =>
      Object.keys(extraSpecs).some((key) => key.includes(`:${prefix}`)),
    )
  );
}

/** What Headroom has on record of a rule. */
export interface Standing {
  decision: Decision;
  /** Headroom may change the cloud, and so follows the VMs itself. */
  isKeptUp: boolean;
}

/** The changes that stand between the cloud and the rule. */
export function driftOf(
  { changes }: Proposal,
  standing: Pick<Standing, 'isKeptUp'> | undefined,
): CloudChange[] {
  return standing?.isKeptUp ? changes.filter(({ isUpkeep }) => !isUpkeep) : changes;
}

/** Whether someone has taken the rule out of the cloud as undoing does, as with the printed commands. */
export function isUndoneInCloud(rule: EnforceableRule, subject: Subject): boolean {
  // A ratio that Nova has written back looks the same as one that was undone.
  if (ENFORCERS[rule].prefix === undefined) return false;
  return proposeFor(rule, subject, { ...TO_ENFORCE, undo: true }).changes.every(
    (change) => change.kind === 'inventory' && change.before?.total === UNLIMITED_TOTAL,
  );
}

/** As for a new flavor or host. All that Placement counts so far is then still as the rule has it. */
function onlyAdds(change: CloudChange): boolean {
  if (change.kind === 'inventory') return change.before === null;
  if (change.kind !== 'specs') return false;
  return change.specs.every(({ key, before }) => before === null || !key.startsWith('resources:'));
}

/** A cluster that has just been read, with the rules that the read shows to be enforced, and a note for each that has drifted. */
export function withEnforcement(
  read: Snapshot,
  standings: Partial<Record<EnforceableRule, Standing>>,
): { after: Snapshot; notes: string[] } {
  const isWanted = (rule: EnforceableRule) =>
    !standings[rule]?.decision.undo && (rule in standings || hasTraces(rule, read.flavors));
  const hasRatios = read.aggregates.some(({ metadata }) =>
    Object.values(RATIO_KEYS).some((key) => key in metadata),
  );
  const rules = ENFORCEABLE_RULES.filter(
    (rule) => isWanted(rule) || (rule === 'aggregate-ratios' && hasRatios),
  );
  const { enforced: _earlier, ...settings } = read.cluster.settings;
  if (rules.length === 0 || !platformOf(read.cluster).runsNova)
    return { after: { ...read, cluster: { ...read.cluster, settings } }, notes: [] };

  const subject = { state: new ClusterState({ ...read, vms: [] }), vms: read.vms };
  const verdicts = rules.map((rule) => {
    const proposal = proposeFor(rule, subject, TO_ENFORCE);
    const drift = driftOf(proposal, standings[rule]);
    const isFollowed = standings[rule]?.isKeptUp ? drift.every(onlyAdds) : drift.length === 0;
    return { rule, lack: proposal.lack, drift: drift.length, isFollowed };
  });
  const enforced = verdicts
    .filter(({ lack, drift }) => !lack && drift === 0)
    .map(({ rule }) => rule);
  const prefixes = verdicts
    .filter(({ lack, isFollowed }) => !lack && isFollowed)
    .flatMap(({ rule }) => ENFORCERS[rule].prefix ?? []);
  const overcounted = overcountedHosts(subject);
  return {
    after: {
      ...read,
      cluster: {
        ...read.cluster,
        settings: { ...settings, ...(enforced.length > 0 && { enforced }) },
      },
      hosts: read.hosts.map((host) =>
        overcounted.has(host.name) ? host : withoutReserves(host, prefixes),
      ),
    },
    notes: verdicts
      .filter(({ rule, drift }) => drift > 0 && isWanted(rule))
      .map(({ rule, drift }) => describeDrift(rule, drift)),
  };
}

export function describeDrift(rule: EnforceableRule, changes: number): string {
  return `The cloud does not enforce "${ruleLabel(rule)}" as Headroom has it. Enforcement shows the ${count(changes, 'change')} that it needs.`;
}
