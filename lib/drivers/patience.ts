import { conflict } from '@/lib/model/errors';
import type { Command, Observation, VmReport } from './driver';

/** A command leaves within this time of "sending", or not at all. */
const SEND_WITHIN_MS = 60_000;

/** That time, a request's time-out, and as much again for the cloud to make a record. */
export const FAIR_WAIT_MS = 180_000;

/** Work that shows no sign of life for this long is no longer reported as running. */
export const STUCK_AFTER_MS = 3_600_000;

/** Keeps a sender that was held up from delivering a command that has been declared lost. */
export function checkStillDue({ sentAt }: Command): void {
  if (Date.now() - sentAt.getTime() < SEND_WITHIN_MS) return;
  throw conflict('The command could not be sent within a minute, so it was not sent.');
}

function hasWaitedFairly({ sentAt }: Command): boolean {
  return Date.now() - sentAt.getTime() >= FAIR_WAIT_MS;
}

/** What to say of a command of which the cloud shows no trace. */
export function withoutTrace(command: Command, report?: VmReport): Observation {
  if (!hasWaitedFairly(command)) return { state: 'running', progress: 0 };
  if (command.receipt !== null) {
    return { state: 'unknown', error: 'The cloud accepted the command, but has no record of it.' };
  }
  return { state: 'failed', error: 'The command never reached the cloud.', report };
}

export function targetOf({ vm }: Command): string {
  if (!vm.claim) throw conflict(`No host has been chosen for ${vm.name}.`);
  return vm.claim.host;
}

/** The VM gives up its room at once, and the next read removes it. */
export function deletedMeanwhile({ vm }: Command): Observation {
  const { name, cloudId } = vm;
  return {
    state: 'failed',
    error: `${name} has been deleted in the cloud.`,
    report: { state: 'stopped', placement: null, cloudId, cloudState: 'deleted' },
  };
}
