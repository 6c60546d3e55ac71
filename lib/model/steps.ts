import type { HostStatus, RequestedStatus } from './host';
import type { PlatformFacts } from './platforms';
import { canBeShelved, hasAccelerator } from './requirements';
import { AWAITING_CONFIRMATION, sizedAt, type Vm } from './vm';
import { IN_ERROR } from './vm-status';

export const VM_STEP_KINDS = [
  'start',
  'stop',
  'migrate',
  'evict',
  'delete',
  'evacuate',
  'resize',
  'confirm',
  'revert',
  'repin',
] as const;
export type VmStepKind = (typeof VM_STEP_KINDS)[number];
export type HostStepKind = 'enable' | 'maintenance' | 'standby' | 'fence';

/** All that a cloud can be told to do. Each is carried out as an operation. */
export type OperationKind = VmStepKind | HostStepKind;

export interface StepFacts {
  /** Null for a step on a host, which `targetHost` names. */
  vmName: string | null;
  sourceHost: string | null;
  targetHost: string | null;
  /** A migration of a VM that could not move live. */
  cold: boolean;
  /** For a resize, and for the answer to one: the new flavor. */
  flavorName: string | null;
}

interface Step {
  /** Completes "The VM is …" or "The host is …". */
  inProgress: string;
  describe(facts: StepFacts): string;
  /** It can be cancelled after it was sent. */
  canAbort?: boolean;
}

interface VmStep extends Step {
  whyNot?(vm: Vm): string | null;
  /** It is allowed in any state of the cloud's, such as "in error", and on a host that is down. */
  worksInAnyState?: boolean;
  /** It is only for a VM that awaits confirmation. */
  answersResize?: boolean;
  /** The VM after a success, where the cloud does not report it. Null if it is gone. */
  outcome(vm: Vm, platform: PlatformFacts): Vm | null;
  /** Judges an operation of unknown outcome by a fresh read of its VM, which may be gone. */
  tookEffect(vm: Vm | undefined, facts: StepFacts): boolean;
}

export const VM_STEPS: Record<VmStepKind, VmStep> = {
  start: {
    inProgress: 'starting',
    describe: ({ vmName, targetHost }) => `Start ${vmName} on ${targetHost}`,
    whyNot: (vm) => (vm.state === 'running' ? `${vm.name} is already running.` : null),
    outcome: (vm) => ({ ...vm, state: 'running', placement: vm.claim }),
    tookEffect: (vm) => vm?.state === 'running' && !vm.cloudState,
  },
  stop: {
    inProgress: 'stopping',
    describe: ({ vmName }) => `Stop ${vmName}`,
    whyNot: (vm) => (vm.state === 'stopped' ? `${vm.name} is already stopped.` : null),
    outcome: (vm, { stoppedVmsKeepRoom }) => ({
      ...vm,
      state: 'stopped',
      placement: stoppedVmsKeepRoom ? vm.placement : null,
    }),
    tookEffect: (vm) => vm?.state === 'stopped',
  },
  migrate: {
    inProgress: 'migrating',
    describe: ({ vmName, sourceHost, targetHost, cold }) =>
      `Migrate ${vmName} from ${sourceHost} to ${targetHost}${cold ? ' (cold)' : ''}`,
    whyNot: whyNotMove,
    canAbort: true,
    outcome: (vm) => ({ ...vm, placement: vm.claim }),
    tookEffect: (vm, { targetHost }) => vm?.placement?.host === targetHost,
  },
  // Stops a spot VM, and gives up its room.
  evict: {
    inProgress: 'being evicted',
    describe: ({ vmName, sourceHost }) => `Evict ${vmName} from ${sourceHost}`,
    whyNot: (vm) => (canBeShelved(vm) ? null : `Nova cannot shelve ${vm.name}, for its devices.`),
    outcome: (vm) => ({ ...vm, state: 'stopped', placement: null }),
    tookEffect: (vm) => !vm?.placement,
  },
  delete: {
    inProgress: 'being deleted',
    describe: ({ vmName }) => `Delete ${vmName}`,
    worksInAnyState: true,
    outcome: () => null,
    tookEffect: (vm) => !vm,
  },
  // Rebuilds a VM of a host that is down on another. `whyNotEvacuate` has its conditions.
  evacuate: {
    inProgress: 'being evacuated',
    describe: ({ vmName, sourceHost, targetHost }) =>
      `Evacuate ${vmName} from ${sourceHost} to ${targetHost}`,
    worksInAnyState: true,
    outcome: (vm) => ({ ...withoutCloudState(vm), placement: vm.claim }),
    tookEffect: (vm, { targetHost }) => vm?.placement?.host === targetHost && !vm.cloudState,
  },
  resize: {
    inProgress: 'being resized',
    describe: ({ vmName, flavorName }) => `Resize ${vmName} to ${flavorName}`,
    whyNot: (vm) => (vm.domain ? null : whyNotMove(vm)),
    outcome: (vm, { hasScheduler }) =>
      hasScheduler ? { ...swapRooms(vm), cloudState: AWAITING_CONFIRMATION } : inItsClaim(vm),
    tookEffect: (vm, { flavorName }) =>
      vm?.flavor.name === flavorName && vm.cloudState !== IN_ERROR,
  },
  confirm: {
    inProgress: 'having its resize confirmed',
    describe: ({ vmName }) => `Confirm the resize of ${vmName}`,
    answersResize: true,
    outcome: withoutCloudState,
    tookEffect: (vm, { sourceHost, flavorName }) => isSettledAs(vm, sourceHost, flavorName),
  },
  revert: {
    inProgress: 'having its resize reverted',
    describe: ({ vmName }) => `Revert the resize of ${vmName}`,
    answersResize: true,
    outcome: (vm) => withoutCloudState(swapRooms(vm)),
    tookEffect: (vm, { sourceHost, flavorName }) =>
      vm !== undefined && !vm.cloudState && !isSettledAs(vm, sourceHost, flavorName),
  },
  // Gives a running domain its pins, range and shares, on the nodes that it has.
  repin: {
    inProgress: 'being repinned',
    describe: ({ vmName, targetHost }) => `Repin ${vmName} on ${targetHost}`,
    whyNot: (vm) => (vm.state === 'running' ? null : `${vm.name} gets its pins when it starts.`),
    outcome: inItsClaim,
    // Nothing records which pins were meant, and the read has brought those that it has.
    tookEffect: () => false,
  },
};

function whyNotMove(vm: Vm): string | null {
  if (!vm.placement) return `${vm.name} is on no host.`;
  if (vm.flavor.standIn) return `The size of ${vm.name} is unknown.`;
  if (hasAccelerator(vm)) return `${vm.name} has an accelerator, with which Nova moves no VM.`;
  return vm.movable ? null : `${vm.name} is marked "do not move".`;
}

function withoutCloudState({ cloudState: _state, fault: _fault, ...vm }: Vm): Vm {
  return vm;
}

/** For a change on its own host. One that is off has only another size afterwards. */
function inItsClaim(vm: Vm): Vm {
  return vm.placement || !vm.claim ? swapRooms(vm) : sizedAt(vm, vm.claim);
}

/** The VM takes the room and size of its claim, and claims those that it had. */
function swapRooms(vm: Vm): Vm {
  if (!vm.claim || !vm.placement) return vm;
  const { flavor: _flavor, ...placement } = vm.claim;
  return { ...sizedAt(vm, vm.claim), placement, claim: { ...vm.placement, flavor: vm.flavor } };
}

function isSettledAs(vm: Vm | undefined, host: string | null, flavor: string | null): boolean {
  return vm?.placement?.host === host && vm.flavor.name === flavor && !vm.cloudState;
}

interface HostStep extends Step {
  status: RequestedStatus;
  /** The host has the status from the moment of asking, so that no VM is placed on it meanwhile. */
  claimsHost?: boolean;
  tookEffect(status: HostStatus): boolean;
}

export const HOST_STEPS: Record<HostStepKind, HostStep> = {
  enable: {
    status: 'enabled',
    inProgress: 'returning to service',
    describe: ({ targetHost }) => `Return ${targetHost} to service`,
    // One that was powered off is down until it has booted.
    tookEffect: (status) => status === 'enabled' || status === 'down',
  },
  maintenance: {
    status: 'maintenance',
    inProgress: 'going into maintenance',
    describe: ({ targetHost }) => `Put ${targetHost} into maintenance`,
    tookEffect: (status) => status === 'maintenance',
  },
  standby: {
    status: 'standby',
    inProgress: 'going on standby',
    describe: ({ targetHost }) => `Put ${targetHost} on standby`,
    claimsHost: true,
    tookEffect: (status) => status === 'standby',
  },
  fence: {
    status: 'down',
    inProgress: 'being kept out of service',
    describe: ({ targetHost }) => `Keep ${targetHost} out of service while it is evacuated`,
    tookEffect: (status) => status === 'down',
  },
};

export const STEPS: Record<OperationKind, Step> = { ...VM_STEPS, ...HOST_STEPS };

export function isOnHost<Operation extends { kind: OperationKind }>(
  operation: Operation,
): operation is Operation & { kind: HostStepKind; targetHost: string } {
  return operation.kind in HOST_STEPS;
}

export function isOnVm<Operation extends { kind: OperationKind }>(
  operation: Operation,
): operation is Operation & { kind: VmStepKind; vmId: string; vmName: string } {
  return operation.kind in VM_STEPS;
}
