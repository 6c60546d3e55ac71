import { z } from 'zod';
import { firstDuplicate } from './collections';
import { labelSchema, textSchema } from './fields';

export const flavorClassSchema = z.strictObject({
  name: labelSchema,
  description: textSchema.default(''),
  /** False is open to all. */
  needsGrant: z.boolean().default(false),
  /** What the use review looks at. */
  judgedBy: z.enum(['cpu', 'memory']).default('cpu'),
  /** Limits for the disks of each VM, which its flavors get when classes are enforced. */
  diskIops: z.int().min(1).max(100_000_000).optional(),
  diskMiBPerSecond: z.int().min(1).max(1_000_000).optional(),
});
export type FlavorClass = z.output<typeof flavorClassSchema>;

export const BUILT_IN_CLASSES: FlavorClass[] = [
  {
    name: 'standard',
    description: 'General use. CPUs may be overcommitted.',
    needsGrant: false,
    judgedBy: 'cpu',
  },
  {
    name: 'compute',
    description: 'A whole core for each vCPU, and less memory.',
    needsGrant: true,
    judgedBy: 'cpu',
  },
  {
    name: 'memory',
    description: 'A whole core for each vCPU, and more memory.',
    needsGrant: true,
    judgedBy: 'memory',
  },
];

/** A class that flavors name and this list lacks is open to all. */
export const flavorClassesSchema = z
  .array(flavorClassSchema)
  .refine((classes) => !firstDuplicate(classes.map(({ name }) => name)), 'A class appears twice.')
  .default(BUILT_IN_CLASSES);

/** A project makes poor use of a class when it stays under the threshold for the period. */
export const useReviewSchema = z.strictObject({
  /** Mean use of the vCPUs. */
  cpuPercent: z.number().min(0).max(100).default(20),
  /** Peak use of the memory. */
  memoryPercent: z.number().min(0).max(100).default(40),
  days: z.int().min(1).max(90).default(30),
});
export type UseReviewSettings = z.output<typeof useReviewSchema>;
