import { z } from 'zod';
import { formatDeadline, timeSchema } from './dates';
import { labelSchema, nameSchema } from './fields';

/**
 * How much a refusal says.
 * - `move`: this VM cannot go to that host.
 * - `hosts`: no VM can go from its host to that one.
 * - `vm`: this VM cannot go anywhere.
 */
export const REFUSAL_SCOPES = ['move', 'hosts', 'vm'] as const;
export type RefusalScope = (typeof REFUSAL_SCOPES)[number];

/** A migration that the cloud refused. Its source host keeps it. */
export const refusedMoveSchema = z.strictObject({
  vmId: labelSchema,
  vmName: labelSchema,
  to: nameSchema,
  /** It says nothing of the other way to move. */
  cold: z.boolean(),
  scope: z.enum(REFUSAL_SCOPES),
  reason: z.string(),
  /** Clouds are repaired and upgraded, so a refusal is not believed for ever. */
  until: timeSchema,
});
export type RefusedMove = z.output<typeof refusedMoveSchema>;

export const REFUSAL_HOURS = 24;

export function describeRefusedMove({
  vmName,
  to,
  cold,
  scope,
  reason,
  until,
}: RefusedMove): string {
  const how = cold ? 'cold' : 'live';
  const barred = {
    move: `${vmName} is not sent ${how} to ${to}`,
    hosts: `No VM is sent ${how} from here to ${to}`,
    vm: `${vmName} is not moved ${how}`,
  }[scope];
  return `${barred} until ${formatDeadline(new Date(until))}. ${reason}`;
}
