import { ON_TWO_HOSTS } from '@/lib/model/vm-status';
import { mistuningsOf } from '@/lib/scheduler/tuning';
import { type Inspection, onHost } from './finding';

/** For hosts on which Headroom itself tunes the domains. */
export const inspectDomains: Inspection = (state) => {
  if (state.platform.hasScheduler) return [];
  const vms = [...state.vms.values()];
  return [
    {
      id: 'runs-twice',
      severity: 'serious',
      title: 'VMs run on two hosts at once',
      why: 'Two copies that write to one disk ruin it.',
      fix: 'Decide which copy is right, and end the other with virsh destroy. Headroom touches neither.',
      evidence: vms.flatMap(({ name, cloudState, placement, claim }) =>
        cloudState === ON_TWO_HOSTS && placement
          ? onHost({ name: placement.host }, `${name} runs here and on ${claim?.host}.`)
          : [],
      ),
    },
    {
      id: 'mistuned',
      severity: 'warning',
      title: 'Domains do not have their pins, shares or priority',
      why: 'They may take CPU time that others were promised, or not get their own.',
      fix: "Press Repin on the host's page.",
      evidence: vms.flatMap((vm) =>
        mistuningsOf(state, vm).map(({ text }) => onHost({ name: vm.placement?.host ?? '' }, text)),
      ),
    },
  ];
};
