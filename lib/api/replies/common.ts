import { z } from 'zod';

/*
 * Replies are written out here, apart from the model, so that no change inside becomes a change of
 * the API by accident. They set no limits on values, since a cloud may report what we would refuse.
 */

export const time = z.date().meta({ override: { type: 'string', format: 'date-time' } });

export const day = z.string().meta({ override: { format: 'date' } });

export const integer = z.number().meta({ override: { type: 'integer' } });

export const names = z.array(z.string());

export const pairs = z.record(z.string(), z.string());

export const revision = integer.describe(
  "The cluster's revision at this read. Send it with an edit, which is then refused if the object has changed since.",
);

export const cloudId = z.string().optional().describe("The connected cloud's own id for it.");

const limit = z.number().nullable();

export const quota = z
  .object({ vms: limit, vcpus: limit, memoryMiB: limit, entitlementUnits: limit, publicIps: limit })
  .meta({ id: 'Quota', description: 'Null is no limit.' });

export const quotaUse = z
  .object({
    vms: integer,
    vcpus: integer,
    memoryMiB: integer,
    entitlementUnits: z.number(),
    publicIps: integer,
  })
  .meta({ id: 'QuotaUse', description: 'What counts against the quota.' });

export const placement = z
  .object({
    host: z.string(),
    cells: z
      .array(
        z.object({
          cell: integer.describe("The host's NUMA node."),
          pins: z.array(integer).describe('The host CPU of each pinned vCPU.'),
          emulatorCpu: integer.optional(),
          emulatorAssumed: z.boolean().optional().describe('The cloud does not tell that CPU.'),
          pageSizeKiB: integer.optional(),
        }),
      )
      .describe('One for each guest NUMA node. Empty for a VM that floats over the whole host.'),
    devices: z
      .record(z.string(), integer)
      .optional()
      .describe('How many it holds of each device pool.'),
  })
  .meta({ id: 'Placement' });

export const vmStatus = z
  .string()
  .describe(
    "`running`, `stopped`, `host down`, or the cloud's own, such as `paused` or `in error`.",
  );
