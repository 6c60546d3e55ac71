/* What Headroom writes into a cloud in order to know it again. */

/** A key of server metadata. Those that exports show too are in `lib/formats/nova`. */
export const OPERATION_KEY = 'headroom:operation';

/** The reason given for taking a host out of service. */
export const DISABLED_REASONS = {
  maintenance: 'Headroom: maintenance',
  standby: 'Headroom: standby',
  down: 'Headroom: evacuated',
};

/** The status for which Headroom took a host out of service, or null if someone else did. */
export function statusMarkedBy(reason: string | null | undefined, ownReason?: string) {
  if (reason === DISABLED_REASONS.standby) return 'standby';
  if (reason === DISABLED_REASONS.down) return 'down';
  const isOurs = reason === DISABLED_REASONS.maintenance || (reason && reason === ownReason);
  return isOurs ? 'maintenance' : null;
}
