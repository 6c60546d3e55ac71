import { ownValue } from '@/lib/model/collections';
import { readDecimal } from '@/lib/model/numbers';
import { formatMiB, formatNumber, listNames } from '@/lib/model/words';
import { aggregateRatio, RATIO_KEYS, type RatioName } from '@/lib/scheduler/ratios';
import { type AggregateProfile, perProfile } from '@/lib/scheduler/state/aggregate-profile';
import type { ClusterState } from '@/lib/scheduler/state/cluster-state';
import type { HostState } from '@/lib/scheduler/state/host-state';
import { ratioInForce } from '../ratio-drift';
import { type Evidence, type Inspection, onHost } from './finding';

const RATIOS = ['cpuRatio', 'ramRatio'] as const;

const AMOUNTS = [
  { amount: 'dedicatedCpus', label: 'Dedicated CPUs', format: formatNumber },
  { amount: 'sharedVcpus', label: 'Shared vCPUs', format: formatNumber },
  { amount: 'memoryMiB', label: 'Memory', format: formatMiB },
] as const;

export const inspectRatios: Inspection = (state) => {
  const sized = state.hosts.filter((host) => host.spec.known !== 'name');
  const conflictsOf = perProfile((profile) => RATIOS.flatMap((name) => conflict(profile, name)));
  return [
    {
      id: 'conflicting-ratios',
      severity: 'warning',
      title: "A host's aggregates disagree on a ratio",
      why: 'All VMs of a host share its CPUs and memory, so only one ratio can hold: the smallest.',
      fix: 'Give these aggregates one ratio, or keep each host in only one of them.',
      evidence: state.hosts.flatMap((host) => conflictsOf(host).map((text) => onHost(host, text))),
    },
    {
      id: 'ratio-drift',
      severity: 'warning',
      title: 'Policy differs from what the cloud admits',
      why: "Since release 22, Nova reads only the host's own ratio. A start made outside Headroom ignores the aggregate's.",
      fix: "Set the aggregate's ratio in nova.conf on these hosts, or change the aggregate to match them.",
      evidence: sized.flatMap((host) => RATIOS.flatMap((name) => drift(state, host, name))),
    },
    {
      id: 'over-capacity',
      severity: 'warning',
      title: 'Hosts hold more than the cloud would now admit',
      why: 'A ratio was lowered, a set was shrunk or a placement was forced.',
      fix: 'Move VMs away, or restore the setting.',
      evidence: sized.flatMap(excess),
    },
  ];
};

function conflict(profile: AggregateProfile, name: RatioName): string[] {
  const key = RATIO_KEYS[name];
  const stated = profile.aggregates.flatMap((aggregate) => {
    const text = ownValue(aggregate.metadata, key);
    return text === undefined ? [] : { text, aggregate: aggregate.name };
  });
  const winner = aggregateRatio(profile, name);
  const values = new Set(stated.map(({ text }) => readDecimal(text)));
  if (stated.length === 0 || (winner && values.size === 1)) return [];
  const list = listNames(stated.map(({ text, aggregate }) => `${text} in ${aggregate}`));
  const outcome = winner ? `${winner.value} wins` : 'A value that is no number voids them all';
  return [`${key} is ${list}. ${outcome}.`];
}

function drift({ policy }: ClusterState, host: HostState, name: RatioName): Evidence[] {
  const inForce = ratioInForce(host, name, policy);
  const asked = aggregateRatio(host.profile, name);
  if (!inForce.drift || !asked) return [];
  const { label, format } = name === 'cpuRatio' ? AMOUNTS[1] : AMOUNTS[2];
  const figures = `the cloud admits ${format(inForce.cloudAdmits)}, policy allows ${format(inForce.policyAllows)}`;
  const ratios = `The host's ratio is ${host.spec[name]}, and ${asked.aggregate} asks for ${asked.value}`;
  return [onHost(host, `${label}: ${figures}. ${ratios}.`)];
}

function excess(host: HostState): Evidence[] {
  const { used, capacity } = host;
  return AMOUNTS.filter(({ amount }) => used[amount] > capacity[amount]).map(
    ({ amount, label, format }) =>
      onHost(host, `${label}: ${format(used[amount])} allocated, of ${format(capacity[amount])}.`),
  );
}
