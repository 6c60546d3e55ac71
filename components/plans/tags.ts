import type { Step } from '@/lib/planner/plan';

/** The VMs of a plan in the order of their tags, so that step 1 moves A. */
export function taggedVms(steps: Step[]): string[] {
  return [...new Set(steps.map((step) => step.vmId))];
}
