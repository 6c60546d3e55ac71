import { z } from 'zod';
import { clusterSchema } from '@/lib/model/cluster';
import { nameSchema } from '@/lib/model/fields';
import {
  claimSchema,
  placementSchema,
  reportedFactsSchema,
  VM_STATES,
  vmOptionsSchema,
} from '@/lib/model/vm';

export const SNAPSHOT_FORMAT = 'headroom-snapshot';
export const SNAPSHOT_VERSION = 1;

/** Items are checked one at a time, so that the first fault ends the work and names its item. */
const listSchema = z.array(z.unknown()).default([]);

export const snapshotFileSchema = z.strictObject({
  format: z.literal(SNAPSHOT_FORMAT),
  version: z.literal(SNAPSHOT_VERSION),
  cluster: clusterSchema,
  hosts: listSchema,
  aggregates: listSchema,
  flavors: listSchema,
  projects: listSchema,
  groups: listSchema,
  vms: listSchema,
  usage: listSchema,
});

export const vmEntrySchema = vmOptionsSchema.extend({
  id: nameSchema,
  flavor: z.union([nameSchema, z.looseObject({})], "Give a flavor's name, or a whole flavor."),
  state: z.enum(VM_STATES).default('running'),
  placement: placementSchema.nullable().default(null),
  claim: claimSchema.nullable().default(null),
  ...reportedFactsSchema.shape,
});
export type VmEntry = z.output<typeof vmEntrySchema>;
