import { aggregateRatio, RATIO_KEYS } from '@/lib/scheduler/ratios';
import { type Decision, hostsWithProvider, type Proposal, type Subject } from './proposal';

const RATIOS = ['cpuRatio', 'ramRatio'] as const;

/** Nova reads only a host's own ratios, so those are set to its aggregates'. */
export function proposeRatios({ state }: Subject, { undo, formerRatios }: Decision): Proposal {
  const formers = new Map(
    formerRatios.map(({ host, ratio, value }) => [`${ratio} ${host}`, value]),
  );
  const wanted = hostsWithProvider(state).flatMap(({ host, at }) =>
    RATIOS.flatMap((ratio) => {
      const former = formers.get(`${ratio} ${host.name}`);
      const after = undo ? former : aggregateRatio(host.profile, ratio)?.value;
      // A host with only dedicated CPUs has no inventory of vCPUs.
      if (!after || (ratio === 'cpuRatio' && host.total.sharedVcpus === 0)) return [];
      const before = host.spec[ratio];
      // One that has gone back to what it was has been overwritten.
      const inConf = Boolean(host.spec.fixedRatios?.includes(ratio)) || former === before;
      return { kind: 'ratio', ...at, ratio, before, after, inConf } as const;
    }),
  );
  return {
    lack:
      undo || wanted.length > 0
        ? null
        : `No host is in an aggregate with ${RATIO_KEYS.cpuRatio} or ${RATIO_KEYS.ramRatio}.`,
    changes: wanted.filter(({ before, after }) => Math.abs(before - after) > SAME_WITHIN),
    olderVms: [],
    askingVms: [],
  };
}

/** Placement keeps a ratio in single precision. */
const SAME_WITHIN = 1e-4;
