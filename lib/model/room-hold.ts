import { z } from 'zod';
import { formatDeadline, timeSchema } from './dates';
import { labelSchema, nameSchema } from './fields';
import { vmFlavorSchema } from './flavor';
import { originSchema, type Vm, vmOptionsSchema } from './vm';

/** A VM that someone else is going to create, and that room is made for. */
export const expectedVmSchema = vmOptionsSchema
  .pick({
    priority: true,
    group: true,
    zone: true,
    imageProperties: true,
    pciRequests: true,
    presumedZone: true,
    mayLeaveZone: true,
  })
  .extend({
    flavor: vmFlavorSchema,
    /** Null for whoever comes first. */
    project: nameSchema.nullable().default(null),
    /** The server that found no host, and that this one is the retry of. */
    failed: z.strictObject({ id: labelSchema, name: labelSchema }).optional(),
    hostAffinity: vmOptionsSchema.shape.hostAffinity.unwrap().optional(),
    bootsFromVolume: z.boolean().optional(),
    /** The VM that is to be resized to this flavor. */
    comesFrom: originSchema.optional(),
  });
export type ExpectedVm = z.output<typeof expectedVmSchema>;

export const DEFAULT_HOLD_MINUTES = 60;
const LONGEST_HOLD_MINUTES = 7 * 24 * 60;
export const holdMinutesSchema = z.int().min(1).max(LONGEST_HOLD_MINUTES);

/** Room on a host that Headroom's own placements leave alone. The cloud knows nothing of it. */
export const roomHoldSchema = z.strictObject({
  id: labelSchema,
  expected: expectedVmSchema,
  requestedBy: labelSchema,
  until: timeSchema,
});
export type RoomHold = z.output<typeof roomHoldSchema>;

/** Whether a VM that is starting is the one that was expected. */
export function isExpected(
  { flavor, project, comesFrom }: ExpectedVm,
  vm: Pick<Vm, 'flavor' | 'project' | 'comesFrom'>,
): boolean {
  if (comesFrom || vm.comesFrom) return comesFrom?.vmId === vm.comesFrom?.vmId;
  return vm.flavor.name === flavor.name && (project === null || vm.project === project);
}

/** Room for a resize is of no use once its VM is gone. */
export function isStillWanted(
  { expected: { comesFrom } }: RoomHold,
  vms: ReadonlyMap<string, Vm>,
): boolean {
  return !comesFrom || vms.has(comesFrom.vmId);
}

export function describeExpected(
  { flavor, project, failed, comesFrom }: ExpectedVm,
  one = 'one',
): string {
  if (comesFrom) return `${comesFrom.vmName} as ${flavor.name}`;
  if (failed) return `a retry of ${failed.name} (${flavor.name})`;
  return project === null ? `${one} ${flavor.name}` : `${one} ${flavor.name} of ${project}`;
}

/** What to tell the user whose request it is. The cloud holds nothing, so it promises no more than is so. */
export function messageToUser({ expected, until }: RoomHold): string {
  const { flavor, project, failed, comesFrom } = expected;
  const where = project === null ? '' : ` in project ${project}`;
  const creation = failed
    ? `delete the failed server ${failed.name} and create it again`
    : 'create the server';
  const step = comesFrom ? `resize ${comesFrom.vmName}` : creation;
  return `There is now room for one ${flavor.name}${where}. Please ${step} before ${formatDeadline(new Date(until))}, the sooner the better.`;
}
