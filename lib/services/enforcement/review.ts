import { createHash } from 'node:crypto';
import { z } from 'zod';
import { classesWithoutHosts } from '@/lib/capacity/enforcement/classes';
import { consentKeysOf, type Hunk, hunkOf } from '@/lib/capacity/enforcement/diff';
import { type Decision, type Proposal, TO_ENFORCE } from '@/lib/capacity/enforcement/proposal';
import { driftOf, ENFORCERS, hasTraces, proposeFor } from '@/lib/capacity/enforcement/rules';
import { itemAt, nameOf } from '@/lib/model/collections';
import { ENFORCEABLE_RULES, type EnforceableRule } from '@/lib/model/enforcement';
import { conflict, invalid, parseInput } from '@/lib/model/errors';
import { labelSchema, nameSchema } from '@/lib/model/fields';
import type { Host } from '@/lib/model/host';
import type { Actor } from '@/lib/model/user';
import { count } from '@/lib/model/words';
import type { Transaction } from '@/lib/platform/database/client';
import { runtime } from '@/lib/platform/runtime';
import { classesOf } from '@/lib/scheduler/admission';
import { ruleLabel } from '@/lib/scheduler/policy';
import type { ClusterState } from '@/lib/scheduler/state/cluster-state';
import { checkHostsExist } from '../inventory/aggregates';
import { cloudPlatformOf, isConnected, requireActions } from '../operations/driver-of';
import { asJson } from '../plans/stored';
import { changeCluster } from '../store/cluster-change';
import { type LoadedCluster, viewCluster } from '../store/read-cluster';
import { queueSync } from '../sync/request';
import { commandsFor, removalScript } from './commands';
import { isApplicable, readEnforcements, subjectOf } from './stored';

/**
 * - `enforced`: the last read shows it.
 * - `drifted`: it is meant to be, and the cloud differs.
 * - `applying`: changes are being made, or no read has followed them yet.
 * - `undone`: it has no limit any more, and what VMs still ask for is left in the cloud.
 */
export const RULE_STATES = ['advisory', 'applying', 'enforced', 'drifted', 'undone'] as const;

export interface RuleStatus {
  rule: EnforceableRule;
  label: string;
  means: string;
  state: (typeof RULE_STATES)[number];
  answer: string;
  /** Why the last try to change the cloud stopped. */
  error: string | null;
  canUndo: boolean;
}

function whyNotHere(cluster: LoadedCluster): string | null {
  if (cloudPlatformOf(cluster)?.runsNova) return null;
  if (cloudPlatformOf(cluster)?.hasScheduler === false)
    return 'Headroom is the scheduler of these hosts, so all its rules hold for what it starts and moves. Findings lists each domain that lacks its pins, shares or priority.';
  return isConnected(cluster)
    ? 'Only Nova can be made to enforce these rules.'
    : 'A simulated cluster has no other clients, so all its rules hold.';
}

export interface RuleList {
  unavailable: string | null;
  rules: RuleStatus[];
  /** The hosts that have a provider of Headroom's with nothing on it, and how to delete those. */
  emptyProviders: { hosts: string[]; script: string } | null;
}

export async function listRules(actor: Actor, name: string): Promise<RuleList> {
  const cluster = await viewCluster(actor, name);
  const unavailable = whyNotHere(cluster);
  if (unavailable) return { unavailable, rules: [], emptyProviders: null };
  const hosts = cluster.state.catalog.hosts.filter(
    ({ provider }) => provider?.own && Object.keys(provider.own).length === 0,
  );
  return {
    unavailable,
    rules: await statusesOf(runtime().db, cluster, ENFORCEABLE_RULES),
    emptyProviders:
      hosts.length > 0 ? { hosts: hosts.map(nameOf), script: removalScript(hosts) } : null,
  };
}

async function statusesOf(
  tx: Transaction,
  cluster: LoadedCluster,
  rules: readonly EnforceableRule[],
): Promise<RuleStatus[]> {
  const { row, state } = cluster;
  const records = await readEnforcements(tx, row);
  const { syncedAt } = await tx.connection.findUniqueOrThrow({ where: { clusterId: row.id } });
  const subject = subjectOf(cluster);
  return rules.map((rule) => {
    const record = records[rule];
    const isApplying =
      record && (record.approved.length > 0 || !syncedAt || syncedAt < record.changedAt);
    const isWanted = record !== undefined || hasTraces(rule, state.catalog.flavors);
    const proposal = proposeFor(rule, subject, {
      ...(record?.decision ?? TO_ENFORCE),
      classHosts: {},
    });
    const drift = driftOf(proposal, record).length;
    const named = {
      rule,
      label: ruleLabel(rule),
      means: ENFORCERS[rule].means,
      error: record?.error ?? null,
      canUndo: isWanted,
    };
    const is = (ruleState: RuleStatus['state'], answer: string): RuleStatus => ({
      ...named,
      state: ruleState,
      answer,
    });

    if (isApplying) return is('applying', 'The cloud is being changed, and then read again.');
    if (record?.decision.undo && drift === 0)
      return { ...is('undone', describeLeftovers(proposal)), canUndo: false };
    if (isWanted && drift > 0)
      return is('drifted', `The cloud differs by ${count(drift, 'change')}.`);
    if (!proposal.lack && drift === 0 && state.settings.enforced?.includes(rule)) {
      const older = proposal.olderVms.length;
      return is(
        'enforced',
        `Every client of the cloud is held to it${older > 0 ? `, except for ${count(older, 'older VM')}` : ''}.`,
      );
    }
    return is(
      'advisory',
      proposal.lack ?? 'Only Headroom applies it. Other clients of the cloud bypass it.',
    );
  });
}

function describeLeftovers({ askingVms: { length } }: Proposal): string {
  if (length === 0) return 'It is undone. The next sync removes what is left of it.';
  return `It is undone. ${count(length, 'VM still asks', 'VMs still ask')} for what it made, which stays in the cloud, with no limit, until none does.`;
}

export const askedSchema = z.strictObject({
  undo: z.boolean().default(false),
  classHosts: z
    .record(labelSchema, z.array(nameSchema))
    .default({})
    .describe('For classes: the hosts of each class that is to get an aggregate.'),
});

export interface RuleReview extends RuleStatus {
  /** Why nothing can be applied. */
  refusal: string | null;
  diff: Hunk[];
  commands: string[];
  /** What holds for the `vms`, which are older than the rule, or after undoing still ask for it. */
  aboutVms: string | null;
  vms: { id: string; name: string; host: string | null }[];
  /** The hosts on which something of the rule is left. */
  hostsWithTraces: string[];
  classesWithoutHosts: string[];
  /** Stands for the diff. */
  fingerprint: string;
}

async function work(
  tx: Transaction,
  cluster: LoadedCluster,
  rule: EnforceableRule,
  input: unknown,
) {
  const { row, state } = cluster;
  const unavailable = whyNotHere(cluster);
  if (unavailable) throw conflict(unavailable);
  parseInput(z.enum(ENFORCEABLE_RULES), rule, 'rule');
  const { undo, classHosts } = parseInput(askedSchema, input);
  for (const [name, hosts] of Object.entries(classHosts)) {
    if (rule !== 'flavor-class' || !classesOf(state).some((each) => each.name === name))
      throw invalid(`${name} is no class that can get hosts here.`, 'classHosts');
    checkHostsExist(state, hosts, `classHosts.${name}`);
  }
  const { formerRatios = [] } = (await readEnforcements(tx, row))[rule]?.decision ?? {};
  const decision: Decision = { undo, classHosts, formerRatios };
  const proposal = proposeFor(rule, subjectOf(cluster), decision);
  const changes = proposal.changes.filter(isApplicable);
  const keys = changes.flatMap(consentKeysOf);
  return {
    decision,
    proposal,
    keys,
    refusal:
      (undo ? null : (proposal.lack ?? whyUnsafe(state, rule))) ??
      (changes.length === 0 ? 'There is nothing that Headroom could change.' : null),
    fingerprint: createHash('sha256')
      .update(JSON.stringify([undo, keys]))
      .digest('hex'),
  };
}

/** Before 2025.1, unified limits give a class without a registered limit a quota of 0 (`nova/limit/placement.py`). */
function whyUnsafe({ settings, catalog }: ClusterState, rule: EnforceableRule): string | null {
  const isUnified = catalog.projects.some(({ quota }) => quota.dedicatedCpus !== undefined);
  if (!isUnified || settings.novaRelease >= 31 || (rule !== 'entitlement' && rule !== 'flavor-cap'))
    return null;
  return 'This Nova takes its quotas from Keystone, and would refuse every server that asks for a new resource class.';
}

/** The exact changes that enforcing a rule, or undoing it, would make now. */
export async function reviewRule(
  actor: Actor,
  name: string,
  rule: EnforceableRule,
  input: unknown,
): Promise<RuleReview> {
  const { db } = runtime();
  const cluster = await viewCluster(actor, name);
  const { state } = cluster;
  const { decision, proposal, refusal, fingerprint } = await work(db, cluster, rule, input);
  const { prefix, forOlderVms } = ENFORCERS[rule];
  const vms = decision.undo ? proposal.askingVms : proposal.olderVms;
  const aboutVms = decision.undo
    ? 'Each has its own copy of its flavor, and goes on asking for what the rule made. So that stays, with no limit, until the last of them is gone.'
    : forOlderVms;
  const hasTrace = ({ provider, traits }: Host) =>
    prefix &&
    [...Object.keys(provider?.own ?? {}), ...traits].some((each) => each.startsWith(prefix));
  return {
    ...itemAt(await statusesOf(db, cluster, [rule]), 0),
    refusal,
    diff: proposal.changes.map(hunkOf),
    commands: commandsFor(proposal.changes),
    aboutVms: (vms.length > 0 && aboutVms) || null,
    vms: vms.map(({ id, name: vmName, placement }) => ({
      id,
      name: vmName,
      host: placement?.host ?? null,
    })),
    hostsWithTraces: state.catalog.hosts.filter(hasTrace).map(nameOf),
    classesWithoutHosts: rule === 'flavor-class' ? classesWithoutHosts(state) : [],
    fingerprint,
  };
}

/** Records consent to the changes that were reviewed. They are made after the next read of the cloud. */
export function enforceRule(
  actor: Actor,
  name: string,
  rule: EnforceableRule,
  input: unknown,
  reviewed: string,
): Promise<void> {
  return changeCluster(actor, 'configure', { name }, async (change) => {
    const { tx, row } = change;
    const { decision, proposal, keys, refusal, fingerprint } = await work(tx, change, rule, input);
    requireActions(change);
    if (refusal) throw conflict(refusal);
    if (fingerprint !== reviewed)
      throw conflict(
        'The changes are no longer those that you reviewed, so nothing was applied. Review them again.',
      );

    const data = {
      decision: asJson(decision),
      approved: keys,
      error: null,
      isDrifting: false,
      requestedBy: actor.email,
      changedAt: new Date(),
    };
    const key = { clusterId: row.id, rule };
    await tx.enforcement.upsert({
      where: { clusterId_rule: key },
      create: { ...key, ...data },
      update: data,
    });
    const changes = count(proposal.changes.filter(isApplicable).length, 'change');
    const title = `${decision.undo ? 'Undo' : 'Enforce'} "${ruleLabel(rule)}": ${changes} to the cloud`;
    change.acts.push({
      facts: ['rule', rule, fingerprint],
      title,
      lines: proposal.changes.map(hunkOf).map(({ about, lines }) => `${about}: ${lines.join(' ')}`),
      path: `enforcement/${rule}${decision.undo ? '?undo' : ''}`,
    });
    await change.audit(decision.undo ? 'rule.undo' : 'rule.enforce', title);
    await queueSync(tx, row.id, 'changes');
  });
}
